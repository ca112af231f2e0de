package dev.ratelimit.runtime.store.redis;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.ratelimit.Decision;
import dev.ratelimit.Quota;
import dev.ratelimit.Usage;
import dev.ratelimit.runtime.limiter.Engine;
import dev.ratelimit.testing.Engines;
import dev.ratelimit.testing.RedisServer;
import dev.ratelimit.testing.Relay;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class SharedLimitsTest extends RedisTest {
    private final RedisServer redis = closing(RedisServer.started());

    private Engine instance(String properties) {
        return instance(standalone(redis.url()), properties);
    }

    @Test
    void twoColdInstancesAdmitExactlyTheLimit() {
        List<Engine> instances = List.of(instance("limit=50/day"), instance("limit=50/day"));
        List<Decision> decisions = allAtOnce(20_000, i -> instances.get(i % 2).quota("default", "key"));
        assertThat(decisions)
                .allMatch(RedisTest::byRedis)
                .filteredOn(Decision::admitted)
                .hasSize(50);
    }

    @Test
    void decisionsInFlightShareRoundTrips() {
        Engine engine = instance("limit=50/day");
        redis.freeze();
        var thawed =
                CompletableFuture.runAsync(redis::thaw, CompletableFuture.delayedExecutor(200, TimeUnit.MILLISECONDS));
        assertThat(allAtOnce(2000, i -> engine.quota("default", "key" + i))).allMatch(RedisTest::byRedis);
        thawed.join();
        assertThat(redis.scriptCalls()).isBetween(2000L / Lane.MAX_BATCH_WEIGHT, 1000L);
    }

    @Test
    void instancesWhoseClocksDifferAgree() {
        Engine ahead = instance("limit=2/min");
        Quota behind = instance("limit=2/min").quota("default", "key");
        assertThat(Engines.admitted(behind, 2)).isEqualTo(2);
        ahead.advanceTime(Duration.ofSeconds(30));
        Decision refused = ahead.quota("default", "key").acquire();
        assertThat(refused.retryAfterSeconds()).isBetween(25L, 30L);
        assertThat(refused.resetAt()).isEqualTo(behind.acquire().resetAt());
    }

    @Test
    void aFlushedScriptLosesAndDoublesNothing() {
        Quota quota = instance("limit=3/day").quota("default", "key");
        Engines.admitted(quota, 2);
        redis.cli("SCRIPT", "FLUSH");
        assertThat(List.of(quota.acquire(), quota.acquire()))
                .allMatch(RedisTest::byRedis)
                .extracting(Decision::admitted)
                .containsExactly(true, false);
    }

    @Test
    void aFloodOfRefusalsHardlyReachesRedisButPaysItsPenalty() {
        Engine engine = instance("limit=60/hour\npenalty=1");
        engine.freezeTime();
        Quota quota = engine.quota("default", "key");
        assertThat(Engines.admitted(quota, 60)).isEqualTo(60);
        long before = redis.scriptCalls();
        assertThat(Engines.admitted(quota, 70)).isZero();
        assertThat(redis.scriptCalls() - before).isEqualTo(1);
        engine.advanceTime(Duration.ofSeconds(1));
        assertThat(quota.acquire().remaining()).isEqualTo(-11);
    }

    @Test
    void anInstancesOwnRefundEndsItsRememberedRefusal() {
        Engine engine = instance("limit=1/day");
        engine.freezeTime();
        Quota quota = engine.quota("default", "key");
        assertThat(Engines.admitted(quota, 3)).isEqualTo(1);
        quota.refund(1);
        assertThat(quota.acquire().admitted()).isTrue();
    }

    @Test
    void anInstancesOwnResetEndsItsRememberedRefusal() {
        Engine engine = instance("limit=1/day");
        engine.freezeTime();
        Quota quota = engine.quota("default", "key");
        assertThat(Engines.admitted(quota, 3)).isEqualTo(1);
        quota.reset();
        assertThat(quota.acquire().admitted()).isTrue();
    }

    @Test
    void usageIsSummedOverInstances() {
        Quota first = instance("limit=3/day\nusage.enabled=true").quota("default", "key");
        Engines.admitted(first, 2);
        Engines.admitted(instance("limit=3/day\nusage.enabled=true").quota("default", "key"), 5);
        await().untilAsserted(() -> assertThat(first.usage().stream()
                        .reduce((a, b) ->
                                new Usage(a.minute(), a.admitted() + b.admitted(), a.refused() + b.refused())))
                .get()
                .extracting(Usage::admitted, Usage::refused)
                .containsExactly(3L, 4L));
    }

    @Test
    void aHealthyHolderKeepsItsSlotAndOneThatShutsDownFreesItAtOnce() {
        Engine holder = instance("concurrent=1\nlease-time=1s");
        Quota other = instance("concurrent=1").quota("default", "key");
        holder.quota("default", "key").takeSlot();
        await().during(Duration.ofMillis(2500)).until(() -> !other.peek().admitted());
        holder.close();
        await().atMost(Duration.ofMillis(600))
                .pollInterval(Duration.ofMillis(10))
                .until(() -> other.peek().admitted());
    }

    @Test
    void aDeadHoldersSlotsEndWithTheirLeases() throws IOException {
        Relay network = closing(new Relay(redis));
        Quota holder = instance(standalone(network.url()), "concurrent=5\nlease-time=1s")
                .quota("default", "key");
        Quota other = instance("concurrent=5").quota("default", "key");
        IntStream.range(0, 5).forEach(_ -> holder.takeSlot());
        assertThat(other.peek().admitted()).isFalse();
        network.close();
        await().until(() -> other.peek().remaining() == 5);
    }

    @Test
    void aSlotGrantedAfterItsSubscriberCancelledIsReleased() {
        Relay network = closing(new Relay(redis));
        Engine engine = instance(standalone(network.url()), "concurrent=1");
        network.delayReplies(Duration.ofMillis(100));
        engine.quota("default", "key")
                .reactive()
                .takeSlot()
                .subscribe()
                .with(_ -> {})
                .cancel();
        await().until(() -> engine.quota("default", "key").peek().admitted());
        assertThat(engine.slots().inUse("default")).isZero();
    }

    @Test
    void aKeysTextNeverReachesRedis() {
        Relay network = closing(new Relay(redis));
        instance(standalone(network.url()), "limit=1/day")
                .quota("default", "marker{}\r\n".repeat(400))
                .acquire();
        assertThat(network.sent()).contains("app:1:").doesNotContain("marker");
        assertThat(redis.keys()).singleElement().asString().hasSize(46);
    }

    @Test
    void theDocumentedAclIsEnough() {
        redis.cli(("ACL SETUSER limiter on >secret +select " + DOCUMENTED_ACL).split(" ", -1));
        Engine engine = instance(
                standalone(redis.url().replace("//", "//limiter:secret@") + "/2"),
                "limit=1/day\nusage.enabled=true\npolicies.jobs.concurrent=1");
        Quota quota = engine.quota("default", "key");
        Decision slot = engine.quota("jobs", "key").takeSlot();
        slot.slot().release();
        assertThat(List.of(slot, quota.acquire(), quota.refund(1))).allMatch(RedisTest::byRedis);
        assertThat(quota.usage()).hasSize(1);
        assertThat(redis.cli("ACL", "LOG")).isEmpty();
    }
}
