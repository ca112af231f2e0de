package dev.ratelimit.benchmarks;

import static org.assertj.core.api.Assertions.assertThat;

import com.github.benmanes.caffeine.cache.Caffeine;
import com.github.benmanes.caffeine.cache.LoadingCache;
import dev.ratelimit.Rate;
import dev.ratelimit.RateLimiter;
import dev.ratelimit.testing.Engines;
import io.github.resilience4j.ratelimiter.RateLimiterConfig;
import java.time.Duration;
import java.util.List;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.Stream;

/** Each library with a bucket for each key. All are bounded at two million keys, and drop idle ones. */
final class LocalLimiters {
    static final List<String> NAMES = List.of(Table.OURS, "Bucket4j", "Resilience4j", "Guava");
    /** The fastest peer when its cache keeps idle keys, which spares it a second reading of the clock. */
    static final String NO_EXPIRY = "Guava, no expiry";

    private static final int MAX_KEYS = 2_000_000;

    private LocalLimiters() {}

    static Predicate<String> named(String name, int permits, Duration period) {
        return switch (name) {
            case Table.OURS -> {
                RateLimiter limiter =
                        Engines.local("limit=%s\nlocal.max-keys=%d".formatted(new Rate(permits, period), MAX_KEYS));
                yield key -> limiter.quota("default", key).acquire().admitted();
            }
            case "Bucket4j" -> {
                var limit = io.github.bucket4j.Bandwidth.builder()
                        .capacity(permits)
                        .refillGreedy(permits, period)
                        .build();
                var buckets = cache(
                        name,
                        _ -> io.github.bucket4j.Bucket.builder().addLimit(limit).build());
                yield key -> buckets.get(key).tryConsumeAndReturnRemaining(1).isConsumed();
            }
            case "Resilience4j" -> {
                RateLimiterConfig limit = RateLimiterConfig.custom()
                        .limitForPeriod(permits)
                        .limitRefreshPeriod(period)
                        .timeoutDuration(Duration.ZERO)
                        .build();
                var buckets = cache(name, key -> io.github.resilience4j.ratelimiter.RateLimiter.of(key, limit));
                yield key -> buckets.get(key).acquirePermission();
            }
            case "Guava", NO_EXPIRY -> {
                var buckets = cache(
                        name,
                        _ -> com.google.common.util.concurrent.RateLimiter.create(
                                (double) permits / period.toSeconds()));
                yield key -> buckets.get(key).tryAcquire();
            }
            default -> throw new IllegalArgumentException(name);
        };
    }

    static void fill(Predicate<String> limiter, String[] keys) {
        assertThat(Stream.of(keys).allMatch(limiter))
                .as("a key's first request is admitted")
                .isTrue();
    }

    private static <B> LoadingCache<String, B> cache(String name, Function<String, B> bucket) {
        Caffeine<Object, Object> bounded = Caffeine.newBuilder().maximumSize(MAX_KEYS);
        return (name.equals(NO_EXPIRY) ? bounded : bounded.expireAfterAccess(Duration.ofHours(1))).build(bucket::apply);
    }
}
