package dev.ratelimit.deployment;

import static dev.ratelimit.deployment.Calls.statuses;
import static io.restassured.RestAssured.given;
import static org.assertj.core.api.Assertions.assertThat;
import static org.hamcrest.Matchers.equalTo;

import dev.ratelimit.RateLimitTesting;
import dev.ratelimit.RateLimited;
import jakarta.inject.Inject;
import jakarta.ws.rs.GET;
import jakarta.ws.rs.Path;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** VDClip's rules in a service of their own, where the path policies inherit from them. Each store has a subclass. */
abstract class RootPolicyCases {
    static final String SETTINGS = """
            default-plan=free
            plans.free.limit=2/day
            format=vdclip
            penalty=1
            policies.oauth.paths=/oauth2/*,/.well-known/*
            policies.oauth.per=ip
            policies.oauth.limit=2/day
            policies.oauth.format=oauth
            policies.abuse.paths=/v1/*
            policies.abuse.per=ip
            policies.abuse.limit=2/day
            policies.abuse.charge-on=4xx
            """;

    private static final int HALF_A_DAY = 43_200;

    @Inject
    RateLimitTesting testing;

    @BeforeEach
    void reset() {
        testing.reset();
    }

    private static int retryAfter(String path, String field, String code) {
        return Integer.parseInt(given().get(path)
                .then()
                .statusCode(429)
                .body(field, equalTo(code))
                .extract()
                .header("Retry-After"));
    }

    @Test
    void theRootsPenaltyLengthensItsOwnWait() {
        assertThat(statuses(6, "/v1/clips")).containsExactly(200, 200, 429, 429, 429, 429);
        assertThat(retryAfter("/v1/clips", "errors[0].code", "RATE_LIMITED")).isGreaterThan(2 * HALF_A_DAY);
    }

    @Test
    void aPathPolicyInheritsTheFormatButNotThePenalty() {
        assertThat(statuses(6, "/v1/missing")).containsExactly(404, 404, 429, 429, 429, 429);
        assertThat(retryAfter("/v1/clips", "errors[0].code", "RATE_LIMITED")).isLessThanOrEqualTo(HALF_A_DAY);
    }

    @Test
    void aPathPolicysOwnFormatWins() {
        assertThat(statuses(6, "/oauth2/token")).containsExactly(404, 404, 429, 429, 429, 429);
        assertThat(retryAfter("/.well-known/keys", "error", "too_many_requests"))
                .isLessThanOrEqualTo(HALF_A_DAY);
    }

    @Path("v1/clips")
    @RateLimited
    public static class Clips {
        @GET
        public String list() {
            return "[]";
        }
    }
}
