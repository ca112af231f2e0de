package dev.ratelimit.sample;

import static io.restassured.RestAssured.given;
import static org.hamcrest.Matchers.containsString;
import static org.hamcrest.Matchers.equalTo;
import static org.hamcrest.Matchers.notNullValue;

import org.junit.jupiter.api.Test;

/** The REST client and the operational extensions, which a native executable has to include too. */
abstract class Integrations {
    @Test
    void aPacedClientIsNeverRefused() {
        given().post("/backfill?calls=30").then().statusCode(200).body("calls", equalTo(30));
        Customer.withKey("demo-backfill")
                .asks()
                .get("/account/usage")
                .then()
                .body("admitted.sum()", equalTo(30))
                .body("refused.sum()", equalTo(0));
    }

    @Test
    void metricsHealthAndOpenApiShowTheLimits() {
        Customer.on("pro").asks().get("/v1/links").then().statusCode(200);
        given().get("/q/metrics")
                .then()
                .body(containsString(
                        "ratelimit_decisions_total{outcome=\"admitted\",plan=\"pro\",policy=\"default\"}"));
        given().get("/q/health/ready").then().statusCode(200).body(containsString("Rate limit stores"));
        given().get("/q/openapi?format=json")
                .then()
                .body("paths.'/v1/clips'.get.responses.'429'.headers.'Retry-After'", notNullValue());
    }
}
