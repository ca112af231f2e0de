package dev.ratelimit.benchmarks;

import dev.ratelimit.RateLimiter;
import dev.ratelimit.benchmarks.service.Bucket4jOnRedis;
import dev.ratelimit.runtime.store.redis.RedisStore;
import dev.ratelimit.testing.Engines;
import io.lettuce.core.RedisClient;
import io.lettuce.core.ScriptOutputType;
import io.vertx.core.Vertx;
import io.vertx.redis.client.RedisOptions;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletionStage;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.redisson.Redisson;
import org.redisson.api.RRateLimiter;
import org.redisson.api.RateType;
import org.redisson.api.RedissonClient;
import org.redisson.config.Config;

/** Each library on Redis, asynchronous. */
final class RedisLimiters {
    static final String SCRIPT = "script";
    static final List<String> NAMES = List.of(Table.OURS, "Bucket4j", "Redisson", SCRIPT);

    /** What a team writes for itself: one bucket, on Redis's clock, with an expiry. */
    private static final String ONE_BUCKET = """
            local clock = redis.call('TIME')
            local now = clock[1] * 1000000 + clock[2]
            local step, burst = tonumber(ARGV[1]), tonumber(ARGV[2])
            local full_at = math.max(tonumber(redis.call('GET', KEYS[1])) or now, now) + step
            if full_at - now > step * burst then
              return {0, 0}
            end
            redis.call('SET', KEYS[1], full_at, 'PX', math.ceil((full_at - now) / 1000) + 2000)
            return {1, burst - (full_at - now) / step}
            """;

    private RedisLimiters() {}

    static Function<String, CompletionStage<?>> named(
            String name, String url, String[] keys, List<AutoCloseable> opened) {
        return switch (name) {
            case Table.OURS -> {
                Vertx vertx = Vertx.vertx();
                opened.add(vertx::close);
                RedisStore store = new RedisStore(
                        vertx, new RedisOptions().setConnectionString(url), "app", Duration.ofSeconds(5));
                RateLimiter limiter = Engines.on(store, "store=redis\nlimit=1000000000/s");
                yield key -> limiter.quota("default", key).reactive().acquire().subscribeAsCompletionStage();
            }
            case "Bucket4j" -> {
                Bucket4jOnRedis buckets = new Bucket4jOnRedis(url);
                opened.add(buckets);
                yield buckets::acquire;
            }
            case "Redisson" -> {
                Config config = new Config();
                config.useSingleServer().setAddress(url);
                RedissonClient client = Redisson.create(config);
                opened.add(client::shutdown);
                Map<String, RRateLimiter> buckets =
                        Stream.of(keys).collect(Collectors.toMap(key -> key, client::getRateLimiter));
                buckets.values()
                        .forEach(bucket ->
                                bucket.trySetRate(RateType.OVERALL, Bucket4jOnRedis.PERMITS, Duration.ofSeconds(1)));
                yield key -> buckets.get(key).tryAcquireAsync();
            }
            case SCRIPT -> {
                RedisClient client = RedisClient.create(url);
                opened.add(client);
                var connection = client.connect();
                String sha = connection.sync().scriptLoad(ONE_BUCKET);
                yield key ->
                        connection.async().evalsha(sha, ScriptOutputType.MULTI, new String[] {key}, "1", "1000000000");
            }
            default -> throw new IllegalArgumentException(name);
        };
    }
}
