package dev.ratelimit.testing;

import static org.awaitility.Awaitility.await;

import java.time.Duration;
import java.util.List;

/** A master, its replica and one sentinel, which fails over within about a second. */
public record RedisSentinel(RedisServer master, RedisServer replica, RedisServer sentinel) implements AutoCloseable {
    public static final String NAME = "mymaster";

    public static RedisSentinel started() {
        RedisServer master = RedisServer.started("--repl-diskless-sync-delay", "0");
        RedisServer replica = RedisServer.started("--replicaof", "127.0.0.1", "" + master.port());
        await().until(() -> replica.cli("INFO", "replication").contains("master_link_status:up"));
        RedisServer sentinel = RedisServer.started("--sentinel");
        sentinel.cli("SENTINEL", "MONITOR", NAME, "127.0.0.1", "" + master.port(), "1");
        sentinel.cli("SENTINEL", "SET", NAME, "down-after-milliseconds", "1000", "failover-timeout", "3000");
        await().atMost(Duration.ofSeconds(30))
                .until(() -> sentinel.cli("SENTINEL", "REPLICAS", NAME).contains("master-link-status\nok"));
        return new RedisSentinel(master, replica, sentinel);
    }

    @Override
    public void close() {
        List.of(master, replica, sentinel).forEach(RedisServer::close);
    }
}
