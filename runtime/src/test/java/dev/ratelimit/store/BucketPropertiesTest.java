package dev.ratelimit.store;

import static org.assertj.core.api.Assertions.assertThat;

import dev.ratelimit.store.Operation.Kind;
import java.time.Duration;
import java.util.Random;
import org.junit.jupiter.api.Test;

class BucketPropertiesTest {
    private static final BucketKey KEY = new BucketKey.Scope("test").key('x', "key");

    private static Operation apply(Bucket bucket, Kind kind, Limit limit, long amount, long now) {
        Operation operation = new Operation(kind, KEY, limit, amount, false);
        bucket.conclude(operation, bucket.examine(operation, now), now);
        return operation;
    }

    private static Limit randomLimit(Random random) {
        int permits = random.nextInt(1, 200);
        return new Limit(
                permits,
                Duration.ofMillis(random.nextInt(1, 100_000)),
                random.nextInt(1, 3 * permits + 1),
                Duration.ofMillis(random.nextBoolean() ? 0 : random.nextInt(1, 20_000)),
                random.nextInt(3));
    }

    @Test
    void theWaitIsTrueAndMinimal() {
        Random random = new Random(1);
        int refusals = 0;
        for (int round = 0; round < 500; round++) {
            Limit limit = randomLimit(random);
            Bucket bucket = new Bucket(limit);
            long now = 0;
            for (int step = 0; step < 200; step++) {
                long cost = random.nextLong(1, Math.max(2, limit.burst() / 3));
                now += random.nextLong(limit.periodMicros() / 20 + 1);
                Operation asked = apply(bucket, Kind.ACQUIRE, limit, cost, now);
                if (!asked.fits()) {
                    refusals++;
                    now += asked.waitMicros();
                    assertThat(apply(bucket, Kind.PEEK, limit, cost, now - 1).fits())
                            .as("too early under %s", limit)
                            .isFalse();
                    assertThat(apply(bucket, Kind.ACQUIRE, limit, cost, now).fits())
                            .as("on time under %s", limit)
                            .isTrue();
                }
            }
        }
        assertThat(refusals).isGreaterThan(10_000);
    }

    @Test
    void noStretchOfTimeAdmitsMoreThanBurstPlusRateTimesTime() {
        Random random = new Random(2);
        for (int round = 0; round < 500; round++) {
            Limit limit = randomLimit(random);
            Bucket bucket = new Bucket(limit);
            long now = 0;
            long admitted = 0;
            // In permits times the period, how far admissions were ahead of the rate at their lowest.
            long lowestLead = 0;
            for (int step = 0; step < 500; step++) {
                now += random.nextInt(10) == 0 ? random.nextLong(limit.periodMicros()) : 0;
                lowestLead = Math.min(lowestLead, admitted * limit.periodMicros() - now * limit.permits());
                long cost = random.nextLong(1, limit.burst() + 1);
                admitted += apply(bucket, Kind.ACQUIRE, limit, cost, now).fits() ? cost : 0;
                assertThat(admitted * limit.periodMicros() - now * limit.permits() - lowestLead)
                        .isLessThanOrEqualTo(limit.burst() * limit.periodMicros());
            }
        }
    }

    @Test
    void aClockThatStepsBackNeitherMintsNorTakes() {
        Limit limit = new Limit(10, Duration.ofSeconds(10), 10, Duration.ZERO, 0);
        Bucket bucket = new Bucket(limit);
        apply(bucket, Kind.ACQUIRE, limit, 6, 100_000_000);
        assertThat(limit.remaining(
                        apply(bucket, Kind.PEEK, limit, 1, 70_000_000).used()))
                .isEqualTo(4);
        assertThat(limit.remaining(
                        apply(bucket, Kind.PEEK, limit, 1, 71_000_000).used()))
                .isEqualTo(5);
    }
}
