package dev.ratelimit.sample;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.ratelimit.testing.RedisCluster;
import dev.ratelimit.testing.RedisSentinel;
import dev.ratelimit.testing.RedisServer;
import dev.ratelimit.testing.Service;
import dev.ratelimit.testing.Shell;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** Three instances under load while Redis and the instances themselves fail. */
class FaultSoak {
    private static final double RESTING_HEAP_BYTES = 48e6;

    @Test
    void onSentinel() throws InterruptedException {
        try (RedisSentinel redis = RedisSentinel.started();
                Fleet fleet = new Fleet("quarkus.redis.client-type=sentinel\nquarkus.redis.hosts="
                        + redis.sentinel().url())) {
            isExact(fleet, "at the start");
            redis.master().cli("SCRIPT", "FLUSH");
            isExact(fleet, "scripts flushed");
            fleet.killAndReplace(0);
            isExact(fleet, "instance killed");

            redis.master().kill();
            isBounded(fleet, "master killed");
            isExact(fleet, "failed over");

            redis.replica().freeze();
            isBounded(fleet, "frozen");
            redis.replica().thaw();
            isExact(fleet, "thawed");
            comesToRest(fleet, List.of(redis.replica()));
        }
    }

    @Test
    void onCluster() throws InterruptedException {
        try (RedisCluster redis = RedisCluster.started();
                Fleet fleet = new Fleet("quarkus.redis.client-type=cluster\nquarkus.redis.hosts=" + redis.urls())) {
            List<RedisServer> shards = redis.shards();
            isExact(fleet, "at the start");
            CompletableFuture<Void> resharding = CompletableFuture.runAsync(
                    () -> redis.reshard(shards.get(0), shards.get(1), 2000), Thread.ofPlatform()::start);
            while (!resharding.isDone()) {
                isExact(fleet, "resharding");
            }
            resharding.join();

            shards.get(1).kill();
            isBounded(fleet, "shard killed");
            fleet.killAndReplace(1);
            isBounded(fleet, "instance started without that shard");
            shards.get(1).start();
            await().until(() -> shards.get(1).cli("CLUSTER", "INFO").contains("cluster_state:ok"));
            isExact(fleet, "shard restarted");

            shards.get(2).freeze();
            isBounded(fleet, "shard frozen");
            shards.get(2).thaw();
            shards.forEach(shard -> shard.cli("SCRIPT", "FLUSH"));
            isExact(fleet, "thawed, scripts flushed");
            comesToRest(fleet, shards);
        }
    }

    private static void isExact(Fleet fleet, String phase) throws InterruptedException {
        await().atMost(Duration.ofSeconds(30)).during(Duration.ofSeconds(1)).until(fleet::allReachRedis);
        report(fleet, phase).assertAdmitted(Fleet.LIMIT, Fleet.LIMIT);
    }

    /** Each instance has a bucket of its own, and Redis one more when it is back. */
    private static void isBounded(Fleet fleet, String phase) throws InterruptedException {
        Flood flood = report(fleet, phase);
        assertThat(flood.statuses().keySet()).isSubsetOf(200, 429);
        assertThat(flood.count(200)).isBetween((long) Fleet.LIMIT, (long)
                ((Fleet.INSTANCES + 1) * Fleet.LIMIT * (1 + flood.seconds() / 60)));
    }

    private static Flood report(Fleet fleet, String phase) throws InterruptedException {
        Flood flood = fleet.probe();
        System.out.printf(
                "%s: %d admitted of a limit of %d/min, in %.1f s%n",
                phase, flood.count(200), Fleet.LIMIT, flood.seconds());
        Thread.sleep(Duration.ofSeconds(2));
        assertThat(fleet.faults).as(phase).isEmpty();
        return flood;
    }

    private static void comesToRest(Fleet fleet, List<RedisServer> masters) {
        fleet.stopLoad();
        // A bucket under a penalty takes two minutes to drain.
        await().atMost(Duration.ofSeconds(135))
                .pollInterval(Duration.ofSeconds(1))
                .until(() -> masters.stream().allMatch(master -> master.keys().isEmpty()));
        for (RedisServer master : masters) {
            assertThat(master.cli("CLIENT", "LIST")
                            .lines()
                            .filter(client -> client.contains("cmd=eval") || client.contains("cmd=cluster")))
                    .hasSizeLessThanOrEqualTo(Fleet.INSTANCES);
        }
        for (Service service : fleet.instances) {
            Shell.run(List.of("jcmd", "" + service.process().pid(), "GC.run"));
            assertThat(Sample.metric(service, "jvm_memory_used_bytes{area=\"heap\""))
                    .isBetween(1e6, RESTING_HEAP_BYTES);
            assertThat(Sample.metric(service, "ratelimit_slots")).isZero();
        }
        assertThat(IntStream.range(0, 6).map(i -> Sample.startImport(fleet.instances.get(i % Fleet.INSTANCES), 30)))
                .containsExactly(202, 202, 202, 202, 202, 429);
        assertThat(fleet.faults).isEmpty();
        System.out.printf("at rest after %d requests%n", fleet.requests.sum());
    }
}
