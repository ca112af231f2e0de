package dev.ratelimit.sample;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.ratelimit.testing.RedisServer;
import dev.ratelimit.testing.Service;
import java.net.http.HttpResponse;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

/** Separate processes on one Redis. */
class InstancesIT {
    private final RedisServer redis = RedisServer.started();

    @AfterEach
    void stopRedis() {
        redis.close();
    }

    @Test
    void twoColdInstancesAdmitExactlyTheLimit() {
        String daily = "plans.free.limit=50/day\nplans.free.burst=50";
        try (Service one = Sample.on(redis, daily);
                Service other = Sample.on(redis, daily)) {
            Flood flood = Flood.of(
                    4000,
                    500,
                    i -> (i % 2 == 0 ? one : other).request("/v1/links").header("X-API-Key", "demo-free"));

            assertThat(flood.statuses()).isEqualTo(Map.of(200, 50L, 429, 3950L));
            assertThat(List.of(one, other))
                    .allSatisfy(service -> assertThat(Sample.metric(service, "ratelimit_store_failures"))
                            .isZero());
        }
    }

    @Test
    void anInstanceStartsWithoutAWarning() {
        try (Service service = Sample.on(redis, "")) {
            assertThat(service.output()).contains("shared between instances").doesNotContain("WARN");
        }
    }

    @Test
    void keysStartWithTheApplicationsNameAndTheStoreIsTimed() {
        try (Service service = Sample.on(redis, "plans.free.limit=50/day")) {
            Service.send(service.request("/v1/links").header("X-API-Key", "demo-free"));
            assertThat(redis.keys()).isNotEmpty().allMatch(key -> key.startsWith("sample:1:"));
            assertThat(Sample.metric(service, "ratelimit_store_latency_seconds_count"))
                    .isPositive();
        }
    }

    @Test
    void aLiveInstanceKeepsItsSlotsAndAKilledOneLosesThem() {
        try (Service holder = Sample.on(redis, "lease-time=2s");
                Service other = Sample.on(redis, "lease-time=2s")) {
            assertThat(IntStream.range(0, 5).map(_ -> Sample.startImport(holder, 100)))
                    .containsOnly(202);
            await().during(Duration.ofSeconds(4)).until(() -> Sample.startImport(other, 0) == 429);

            holder.kill();
            await().until(() -> Sample.startImport(other, 0) == 202);
        }
    }

    @Test
    void anInstanceThatShutsDownFreesItsSlotsAtOnce() {
        try (Service holder = Sample.on(redis, "")) {
            assertThat(Sample.startImport(holder, 100)).isEqualTo(202);
            assertThat(redis.keys()).anyMatch(key -> key.contains(":s:"));
        }
        assertThat(redis.keys()).noneMatch(key -> key.contains(":s:"));
    }

    @Test
    void requestsThatWaitForRedisHoldUpNoOthers() {
        try (Service service = Sample.on(redis, "redis.timeout=1min\npolicies.ip.mode=off")) {
            redis.freeze();
            List<CompletableFuture<HttpResponse<Void>>> waiting = IntStream.range(0, 300)
                    .mapToObj(_ -> Service.HTTP.sendAsync(
                            service.request("/v1/links")
                                    .header("X-API-Key", "demo-pro")
                                    .build(),
                            HttpResponse.BodyHandlers.discarding()))
                    .toList();

            assertThat(Flood.of(200, 8, _ -> service.request("/v1/status")).statuses())
                    .isEqualTo(Map.of(200, 200L));
            assertThat(waiting).noneMatch(CompletableFuture::isDone);
            redis.thaw();
            assertThat(waiting).allMatch(call -> call.join().statusCode() == 200);
        }
    }

    @Test
    void anUnpacedClientFinishesThroughRetries() {
        try (Service service = Sample.on(redis, "clients.elido.pace=unlimited")) {
            assertThat(Sample.backfill(service, 50).getInteger("calls")).isEqualTo(50);
            assertThat(Sample.refusals(service)).isPositive();
        }
    }
}
