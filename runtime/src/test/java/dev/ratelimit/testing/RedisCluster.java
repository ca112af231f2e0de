package dev.ratelimit.testing;

import static org.awaitility.Awaitility.await;

import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Three masters that share the slots. */
public record RedisCluster(List<RedisServer> shards) implements AutoCloseable {
    public static RedisCluster started(String... arguments) {
        List<RedisServer> shards =
                Stream.generate(() -> node(arguments)).limit(3).toList();
        List<String> create = new ArrayList<>(List.of("redis-cli", "--cluster-yes", "--cluster", "create"));
        shards.forEach(shard -> create.add("127.0.0.1:" + shard.port()));
        Shell.run(create);
        await().atMost(Duration.ofSeconds(30))
                .until(() -> shards.stream()
                        .allMatch(shard -> shard.cli("CLUSTER", "INFO").contains("cluster_state:ok")));
        return new RedisCluster(shards);
    }

    public static RedisServer node(String... arguments) {
        Stream<String> cluster = Stream.of(
                "--cluster-enabled",
                "yes",
                "--cluster-port",
                "" + Loopback.freePort(),
                "--cluster-require-full-coverage",
                "no",
                "--repl-diskless-sync-delay",
                "0");
        return RedisServer.started(Stream.concat(cluster, Stream.of(arguments)).toArray(String[]::new));
    }

    public String urls() {
        return shards.stream().map(RedisServer::url).collect(Collectors.joining(","));
    }

    /** Moves slots, with their keys, while the cluster serves. */
    public void reshard(RedisServer from, RedisServer to, int slots) {
        Shell.run(List.of(
                "redis-cli",
                "--cluster",
                "reshard",
                "127.0.0.1:" + from.port(),
                "--cluster-from",
                from.cli("CLUSTER", "MYID"),
                "--cluster-to",
                to.cli("CLUSTER", "MYID"),
                "--cluster-slots",
                "" + slots,
                "--cluster-yes"));
    }

    @Override
    public void close() {
        shards.forEach(RedisServer::close);
    }
}
