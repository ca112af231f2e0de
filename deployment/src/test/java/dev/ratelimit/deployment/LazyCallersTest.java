package dev.ratelimit.deployment;

import static io.restassured.RestAssured.given;
import static org.hamcrest.Matchers.equalTo;

import io.quarkus.test.QuarkusUnitTest;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

class LazyCallersTest extends CallerCases {
    @RegisterExtension
    static final QuarkusUnitTest APP = Apps.onRedis(SETTINGS + "quarkus.http.auth.proactive=false", CallerCases.class);

    @Test
    void badCredentialsOnAnOpenEndpointCountAsTheAddress() {
        given().header("X-Token", "bad").get("/who").then().statusCode(200).body(equalTo("ADDRESS"));
    }
}
