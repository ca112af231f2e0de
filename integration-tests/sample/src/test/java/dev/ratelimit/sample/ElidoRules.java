package dev.ratelimit.sample;

import static dev.ratelimit.sample.Customer.number;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;
import static org.awaitility.Awaitility.await;
import static org.hamcrest.Matchers.containsString;
import static org.hamcrest.Matchers.equalTo;
import static org.hamcrest.Matchers.nullValue;

import io.restassured.RestAssured;
import io.restassured.response.Response;
import java.net.URI;
import java.net.http.HttpRequest;
import java.time.Duration;
import java.time.Instant;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Elido's page on rate limits, rule by rule. It runs in real time, so it allows for what drains meanwhile. */
abstract class ElidoRules {
    private static final String LINKS = "/v1/links";
    private static final String LIMIT = "X-RateLimit-Limit";
    private static final String REMAINING = "X-RateLimit-Remaining";

    @ParameterizedTest
    @CsvSource({"demo-free,60", "demo-pro,600", "demo-business,6000", "demo-contract,20000", "invented,60"})
    void eachPlanAndContractHasItsSustainedLimit(String key, String limit) {
        Customer.withKey("none")
                .asks()
                .header("Authorization", "Bearer " + key)
                .get(LINKS)
                .then()
                .statusCode(200)
                .header(LIMIT, limit);
    }

    @ParameterizedTest
    @CsvSource({"free,60", "pro,600"})
    void aBurstIsTwiceTheLimit(String plan, int limit) {
        Customer.on(plan).floods(2 * limit + 40, LINKS).assertAdmitted(2L * limit, limit);
    }

    @Test
    void businessHasABurstOfTwelveThousand() {
        Customer customer = Customer.on("business");
        URI search = URI.create("http://127.0.0.1:" + RestAssured.port + "/v1/search");
        Flood.of(
                        2500,
                        32,
                        _ -> HttpRequest.newBuilder(search)
                                .headers("X-Forwarded-For", customer.address(), "X-API-Key", customer.key())
                                .POST(HttpRequest.BodyPublishers.noBody()))
                .assertAdmitted(12_000 / 5, 6000 / 5);
    }

    @Test
    void aBurstLastsTenSeconds() {
        Customer customer = Customer.on("free");
        customer.floods(90, LINKS).assertAdmitted(90, 60);
        await().pollDelay(Duration.ofSeconds(10))
                .atMost(Duration.ofSeconds(15))
                .untilAsserted(() -> customer.asks().get(LINKS).then().statusCode(429));
    }

    @Test
    void theLimitIsPerKeyNotPerWorkspaceOrMachine() {
        Customer first = Customer.on("free", "one-workspace");
        first.floods(130, LINKS);
        first.onAnotherMachine().asks().get(LINKS).then().statusCode(429);
        Customer.on("free", "one-workspace")
                .asks()
                .get(LINKS)
                .then()
                .statusCode(200)
                .header(REMAINING, "59");
    }

    @Test
    void everyEndpointConflictAndReplayDrawsOnTheOneBucket() {
        Customer customer = Customer.on("free");
        Map<String, String> link = Map.of("slug", customer.key(), "url", "https://example.org");
        long start = System.nanoTime();
        for (int round = 0; round < 5; round++) {
            customer.asks().get(LINKS).then().statusCode(200);
            customer.asks()
                    .header("Idempotency-Key", "once")
                    .body(link)
                    .post(LINKS)
                    .then()
                    .statusCode(201)
                    .header("Idempotent-Replayed", round == 0 ? nullValue(String.class) : equalTo("true"));
            customer.asks().body(link).post(LINKS).then().statusCode(409).header(LIMIT, "60");
        }
        long remaining = number(customer.asks().post("/v1/search"), REMAINING);
        assertThat(remaining).isBetween(40L, 40 + TimeUnit.NANOSECONDS.toSeconds(System.nanoTime() - start));
    }

    @Test
    void aWorkspaceHasFiveActiveImports() {
        List<Map<String, String>> batch =
                Collections.nCopies(300, Map.of("slug", "imported", "url", "https://example.org"));
        Customer first = Customer.on("business", "importers");
        Customer second = Customer.on("business", "importers");
        List<String> jobs = Stream.of(first, second, first, second, first)
                .map(customer -> customer.asks()
                        .body(batch)
                        .post("/v1/bulk-import")
                        .then()
                        .statusCode(202)
                        .extract()
                        .<String>path("id"))
                .toList();
        second.asks()
                .body(batch)
                .post("/v1/bulk-import")
                .then()
                .statusCode(429)
                .header("Retry-After", "1")
                .body("error", equalTo("rate_limited"));
        Customer.on("free")
                .asks()
                .body(List.of())
                .post("/v1/bulk-import")
                .then()
                .statusCode(202);

        jobs.forEach(job -> first.asks().delete("/v1/bulk-import/" + job).then().statusCode(204));
        await().untilAsserted(() ->
                second.asks().body(List.of()).post("/v1/bulk-import").then().statusCode(202));
    }

    @Test
    void timeseriesByTheSecondIsSixtyAMinuteEvenOnBusiness() {
        Customer customer = Customer.on("business");
        customer.floods(100, "/v1/analytics/timeseries?interval=second").assertAdmitted(60, 60);
        customer.refusedAt("/v1/analytics/timeseries?interval=SECOND").then().header(LIMIT, "60");
        customer.asks()
                .get("/v1/analytics/timeseries?interval=hour")
                .then()
                .statusCode(200)
                .header(LIMIT, "6000");
    }

    @Test
    void aRefusalSaysHowDeepTheOverdraftIsAndWhenItEnds() {
        Customer customer = Customer.on("free");
        customer.floods(120, LINKS).assertAdmitted(120, 60);
        Response refusal = customer.refusedAt(LINKS);
        long wait = number(refusal, "Retry-After");

        assertThat(wait).isBetween(50L, 60L);
        assertThat(number(refusal, REMAINING)).isEqualTo(-wait);
        assertThat(number(refusal, "X-RateLimit-Reset") - Instant.now().getEpochSecond())
                .isCloseTo(wait + 60, within(3L));
        assertThat(refusal.contentType()).isEqualTo("application/json");
        assertThat(refusal.asString())
                .isEqualTo(
                        "{\"error\":\"rate_limited\",\"message\":\"API rate limit exceeded for this key\",\"retry_after_seconds\":%d}",
                        wait);
    }

    @Test
    void aHundredParallelRequestsOnProAllSucceed() {
        assertThat(Customer.on("pro").floods(100, LINKS).statuses()).isEqualTo(Map.of(200, 100L));
    }

    @Test
    void anAddressHasTenThousandAMinute() {
        Customer customer = Customer.withKey("demo-business");
        Flood total = customer.floods(10_000, "/v1/status");
        assertThat(total.statuses()).isEqualTo(Map.of(200, 10_000L));
        // A REST Assured call can take longer than a permit does to drain, so the flood goes on beside it.
        await().atMost(Duration.ofMinutes(2))
                .until(() -> customer.floods(1000, "/v1/status").count(429) > 0);
        CompletableFuture<Flood> more =
                CompletableFuture.supplyAsync(() -> customer.floods(5000, "/v1/status"), Thread::startVirtualThread);
        customer.refusedAt("/v1/status").then().header(LIMIT, "10000").body("error", equalTo("ip_rate_limited"));
        more.join();
        customer.onAnotherMachine().asks().get("/v1/status").then().statusCode(200);
    }

    @Test
    void aNewPlanHoldsFromTheNextRequest() {
        Customer customer = Customer.on("free");
        customer.floods(130, LINKS);
        customer.asks().put("/account/plan/pro").then().statusCode(204);
        customer.asks().get(LINKS).then().statusCode(200).header(REMAINING, "599");
    }

    @Test
    void usageShowsAKeysRequestsByTheMinute() {
        Customer customer = Customer.on("free");
        Flood flood = customer.floods(150, LINKS);
        customer.asks()
                .get("/account/usage")
                .then()
                .body("admitted.sum()", equalTo((int) flood.count(200)))
                .body("refused.sum()", equalTo((int) flood.count(429)))
                .body("[0].minute", containsString(":00Z"));
    }
}
