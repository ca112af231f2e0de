package dev.ratelimit.deployment;

import static io.restassured.RestAssured.given;

import dev.ratelimit.testing.Loopback;
import io.quarkus.redis.datasource.RedisDataSource;
import io.quarkus.test.QuarkusUnitTest;
import jakarta.inject.Inject;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

class RedisAlsoUsedTest {
    @RegisterExtension
    static final QuarkusUnitTest APP = Apps.with(
            "limit=1/s\nstore=redis\nquarkus.redis.health.enabled=true\nquarkus.redis.hosts=redis://127.0.0.1:"
                    + Loopback.freePort());

    @Inject
    RedisDataSource ownUse;

    @Test
    void anApplicationThatNeedsRedisItselfKeepsItsReadinessCheck() {
        given().get("/q/health/ready").then().statusCode(503);
    }
}
