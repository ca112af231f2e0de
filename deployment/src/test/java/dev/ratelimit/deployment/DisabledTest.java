package dev.ratelimit.deployment;

import static org.assertj.core.api.Assertions.assertThat;

import dev.ratelimit.Admission;
import dev.ratelimit.RateLimited;
import dev.ratelimit.RateLimiter;
import io.quarkus.test.QuarkusUnitTest;
import jakarta.inject.Inject;
import jakarta.ws.rs.GET;
import jakarta.ws.rs.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

class DisabledTest {
    @RegisterExtension
    static final QuarkusUnitTest APP =
            Apps.with("enabled=false\nstore=redis\npolicies.ip.paths=/*\npolicies.ip.limit=1/day");

    @Test
    void theBeansExistAndEverythingIsAdmitted() {
        assertThat(Calls.statuses(3, "/api")).containsOnly(200);
    }

    @Path("api")
    public static class Api {
        @Inject
        RateLimiter limiter;

        @Inject
        Admission admission;

        @GET
        @RateLimited("unconfigured")
        @RateLimited(limit = "1/day")
        public String get() {
            limiter.quota("default", "key").acquire(5).orThrow();
            admission.bill("unconfigured").settle(3);
            admission.takeOverSlot().release();
            return "ok";
        }
    }
}
