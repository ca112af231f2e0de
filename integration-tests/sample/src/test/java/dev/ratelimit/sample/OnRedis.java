package dev.ratelimit.sample;

import dev.ratelimit.testing.RedisServer;
import java.util.Map;

/** The same service, with its buckets in a real Redis. */
public class OnRedis extends OnLocalStore {
    private final RedisServer redis = RedisServer.stopped();

    @Override
    public Map<String, String> start() {
        Map<String, String> settings = super.start();
        settings.put("quarkus.rate-limit.store", "redis");
        settings.put("quarkus.redis.hosts", redis.start().url());
        // A fallback must not pass for Redis.
        settings.put("quarkus.rate-limit.on-store-failure", "deny");
        return settings;
    }

    @Override
    public void stop() {
        redis.close();
    }
}
