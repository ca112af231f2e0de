package dev.ratelimit.deployment;

import static io.restassured.RestAssured.given;

import io.quarkus.test.QuarkusUnitTest;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

class PlanAttributeTest {
    @RegisterExtension
    static final QuarkusUnitTest APP =
            Apps.with(CallerCases.SETTINGS + "plan-attribute=team\nplans.red.limit=7/day", CallerCases.class);

    @Test
    void theNamedAttributeGivesThePlanInPlaceOfThePlanClaim() {
        given().header("X-Token", "a 1 pro").get("/who").then().header(Calls.LIMIT, "7");
    }
}
