package dev.ratelimit.benchmarks.service;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.github.bucket4j.BucketConfiguration;
import io.github.bucket4j.ConsumptionProbe;
import io.github.bucket4j.distributed.AsyncBucketProxy;
import io.github.bucket4j.distributed.ExpirationAfterWriteStrategy;
import io.github.bucket4j.distributed.proxy.AsyncProxyManager;
import io.github.bucket4j.redis.lettuce.Bucket4jLettuce;
import io.lettuce.core.RedisClient;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;

/** Bucket4j on Lettuce: asynchronous, on one shared connection, with keys that expire. */
public final class Bucket4jOnRedis implements AutoCloseable {
    public static final int PERMITS = 1_000_000_000;
    private static final CompletableFuture<BucketConfiguration> LIMIT =
            CompletableFuture.completedFuture(BucketConfiguration.builder()
                    .addLimit(limit -> limit.capacity(PERMITS).refillGreedy(PERMITS, Duration.ofSeconds(1)))
                    .build());

    private final RedisClient client;
    private final AsyncProxyManager<byte[]> buckets;

    public Bucket4jOnRedis(String url) {
        client = RedisClient.create(url);
        buckets = Bucket4jLettuce.casBasedBuilder(client)
                .expirationAfterWrite(
                        ExpirationAfterWriteStrategy.basedOnTimeForRefillingBucketUpToMax(Duration.ofSeconds(10)))
                .build()
                .asAsync();
    }

    public CompletableFuture<ConsumptionProbe> acquire(String key) {
        AsyncBucketProxy bucket = buckets.builder().build(key.getBytes(UTF_8), () -> LIMIT);
        return bucket.tryConsumeAndReturnRemaining(1);
    }

    @Override
    public void close() {
        client.close();
    }
}
