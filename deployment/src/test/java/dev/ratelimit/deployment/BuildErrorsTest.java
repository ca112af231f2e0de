package dev.ratelimit.deployment;

import static org.assertj.core.api.Assertions.assertThat;

import dev.ratelimit.RateLimited;
import io.quarkus.test.QuarkusUnitTest;
import jakarta.enterprise.context.ApplicationScoped;
import jakarta.ws.rs.GET;
import jakarta.ws.rs.Path;
import org.junit.jupiter.api.Assertions;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

class BuildErrorsTest {
    @RegisterExtension
    static final QuarkusUnitTest APP = Apps.with("")
            .assertException(failure -> assertThat(failure)
                    .hasMessageContainingAll(
                            "Wrong#malformed: limit = \"1,000/min\"",
                            "write 1000/min",
                            "Wrong#free: cost = 0",
                            "Wrong#both: limit stands in place of a policy",
                            "Wrong#tooCostly: limit = \"2/s\" could never admit",
                            "Wrong#rateAsName: \"10/min\" is no name",
                            "Wrong#helper: the annotation reaches no REST endpoint",
                            "Service: the annotation reaches no REST endpoint"));

    @Test
    void theBuildListsEveryOffender() {
        Assertions.fail("the build should have failed");
    }

    @Path("wrong")
    public static class Wrong {
        @GET
        @Path("a")
        @RateLimited(limit = "1,000/min")
        public void malformed() {}

        @GET
        @Path("b")
        @RateLimited(cost = 0)
        public void free() {}

        @GET
        @Path("c")
        @RateLimited(value = "x", limit = "1/s")
        public void both() {}

        @GET
        @Path("d")
        @RateLimited(limit = "2/s", cost = 3)
        public void tooCostly() {}

        @GET
        @Path("e")
        @RateLimited("10/min")
        public void rateAsName() {}

        @RateLimited
        public void helper() {}
    }

    @ApplicationScoped
    @RateLimited
    public static class Service {}
}
