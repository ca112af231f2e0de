package dev.ratelimit.deployment;

import static dev.ratelimit.deployment.Calls.LIMIT;
import static dev.ratelimit.deployment.Calls.REMAINING;
import static dev.ratelimit.deployment.Calls.remaining;
import static dev.ratelimit.deployment.Calls.statuses;
import static io.restassured.RestAssured.given;
import static org.assertj.core.api.Assertions.assertThat;
import static org.hamcrest.Matchers.containsString;
import static org.hamcrest.Matchers.nullValue;

import dev.ratelimit.RateLimitExempt;
import dev.ratelimit.RateLimitTesting;
import dev.ratelimit.RateLimited;
import io.quarkus.test.QuarkusUnitTest;
import io.smallrye.common.annotation.NonBlocking;
import io.smallrye.common.annotation.RunOnVirtualThread;
import jakarta.inject.Inject;
import jakarta.ws.rs.GET;
import jakarta.ws.rs.Path;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class AnnotationsTest {
    @RegisterExtension
    static final QuarkusUnitTest APP = Apps.with("limit=10/day\npolicies.three.limit=3/day\npolicies.off.mode=off");

    @Inject
    RateLimitTesting testing;

    @BeforeEach
    void reset() {
        testing.reset();
    }

    @ParameterizedTest
    @CsvSource({
        "/contract/interface, 9",
        "/contract/implementation, 9",
        "/contract/both, 8",
        "/child/inherited, 9",
        "/child/generic/x, 6",
        "/locator/limited/plain, 9",
        "/locator/limited/own, 7",
        "/locator/plain/own, 7",
        "/locator/limited/deeper/plain, 9",
        "/typed/cheap, 9",
        "/typed/costly, 5"
    })
    void aRequestIsChargedOnceAtTheNearestCost(String path, String left) {
        assertThat(remaining(path)).isEqualTo(left);
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "/typed/exempt",
                "/exempt/inherited",
                "/locator/limited/exempt",
                "/locator/plain/plain",
                "/threads/off"
            })
    void whatIsExemptOrUnlimitedIsNotCounted(String path) {
        given().get(path).then().statusCode(200).header(LIMIT, nullValue());
    }

    @Test
    void anExemptMethodKeepsItsOwnAnnotations() {
        assertThat(remaining("/typed/own")).isEqualTo("2");
        assertThat(remaining("/typed/cheap")).isEqualTo("9");
    }

    @Test
    void aRefusalByOnePolicyChargesNoOther() {
        assertThat(statuses(5, "/typed/stacked")).containsExactly(200, 200, 200, 429, 429);
        assertThat(remaining("/typed/cheap")).isEqualTo("6");
    }

    @Test
    void aCostThatDoesNotFitTakesNothing() {
        statuses(8, "/typed/cheap");
        given().get("/typed/costly").then().statusCode(429).header(REMAINING, "2");
        given().get("/typed/cheap").then().statusCode(200);
    }

    @ParameterizedTest
    @CsvSource({"loop, eventloop", "worker, executor", "virtual, virtual"})
    void eachKindOfEndpointHasItsOwnInlineBucketAndKeepsItsThread(String kind, String thread) {
        given().get("/threads/" + kind).then().body(containsString(thread));
        assertThat(statuses(2, "/threads/" + kind)).containsExactly(200, 429);
        assertThat(given().get("/threads/" + kind).jsonPath().getString("violated-policies[0]"))
                .matches("limit-[0-9a-f]{8}");
        given().get("/threads/other").then().statusCode(200);
    }

    @Test
    void headCountsAsGet() {
        given().head("/typed/cheap").then().header(REMAINING, "9");
    }

    @Path("contract")
    public interface Contract {
        @GET
        @Path("interface")
        @RateLimited
        String onInterface();

        @GET
        @Path("implementation")
        String onImplementation();

        @GET
        @Path("both")
        @RateLimited(cost = 5)
        String onBoth();
    }

    public static class Implementation implements Contract {
        @Override
        public String onInterface() {
            return "ok";
        }

        @Override
        @RateLimited
        public String onImplementation() {
            return "ok";
        }

        @Override
        @RateLimited(cost = 2)
        public String onBoth() {
            return "ok";
        }
    }

    public interface Generic<T> {
        @RateLimited(cost = 4)
        String generic(T id);
    }

    @RateLimited
    public abstract static class Parent {
        @GET
        @Path("inherited")
        public String inherited() {
            return "ok";
        }
    }

    @Path("child")
    public static class Child extends Parent implements Generic<String> {
        @Override
        @GET
        @Path("generic/{id}")
        public String generic(String id) {
            return id;
        }
    }

    @Path("exempt")
    @RateLimitExempt
    public static class ExemptChild extends Parent {}

    @Path("locator")
    public static class Locator {
        @Path("limited")
        @RateLimited
        public Leaf limited() {
            return new Leaf();
        }

        @Path("plain")
        public Leaf plain() {
            return new Leaf();
        }
    }

    public static class Leaf {
        @GET
        @Path("plain")
        public String plain() {
            return "ok";
        }

        @GET
        @Path("own")
        @RateLimited(cost = 3)
        public String own() {
            return "ok";
        }

        @GET
        @Path("exempt")
        @RateLimitExempt
        public String exempt() {
            return "ok";
        }

        @Path("deeper")
        public Leaf deeper() {
            return this;
        }
    }

    @Path("typed")
    @RateLimited
    public static class Typed {
        @GET
        @Path("cheap")
        public String cheap() {
            return "ok";
        }

        @GET
        @Path("costly")
        @RateLimited(cost = 5)
        public String costly() {
            return "ok";
        }

        @GET
        @Path("stacked")
        @RateLimited("Three")
        @RateLimited(limit = "100/day")
        public String stacked() {
            return "ok";
        }

        @GET
        @Path("exempt")
        @RateLimitExempt
        public String exempt() {
            return "ok";
        }

        @GET
        @Path("own")
        @RateLimitExempt
        @RateLimited("three")
        public String own() {
            return "ok";
        }
    }

    @Path("threads")
    public static class Threads {
        @GET
        @Path("loop")
        @NonBlocking
        @RateLimited(limit = "2/day")
        public String loop() {
            return Thread.currentThread().getName();
        }

        @GET
        @Path("worker")
        @RateLimited(limit = "2/day")
        public String worker() {
            return Thread.currentThread().getName();
        }

        @GET
        @Path("virtual")
        @RunOnVirtualThread
        @RateLimited(limit = "2/day")
        public String virtual() {
            return Thread.currentThread().getName();
        }

        @GET
        @Path("other")
        @RateLimited(limit = "2/day")
        public String other() {
            return "ok";
        }

        @GET
        @Path("off")
        @RateLimited("off")
        public String off() {
            return "ok";
        }
    }

    @Path("elsewhere")
    @RateLimited
    public interface OnlyAClientUsesThis {
        @GET
        String get();
    }
}
