package dev.ratelimit;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.ratelimit.runtime.limiter.Engine;
import dev.ratelimit.testing.Engines;
import io.smallrye.mutiny.Uni;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class RateLimiterTest {
    @AutoClose
    private final Engine engine = Engines.local("""
            limit=10/min
            usage.enabled=true
            max-hold=5min
            policies.jobs.concurrent=2
            policies.ip.limit=1/min
            policies.ip.per=ip
            policies.free.limit=unlimited
            """);

    private final Quota quota = engine.quota("default", "ada");
    private final Quota jobs = engine.quota("jobs", "ada");

    @BeforeEach
    void freeze() {
        engine.freezeTime();
    }

    @Test
    void chargesRefundsAndResets() {
        assertThat(quota.acquire(8).remaining()).isEqualTo(2);
        assertThat(quota.charge(7).remaining()).isEqualTo(-5);
        assertThat(quota.peek().admitted()).isFalse();
        assertThat(quota.refund(6).remaining()).isEqualTo(1);
        quota.reset();
        assertThat(quota.peek().remaining()).isEqualTo(10);
    }

    @Test
    void aRefusalCanBeThrown() {
        quota.acquire(10).orThrow();
        assertThatThrownBy(() -> quota.acquire().orThrow())
                .isInstanceOfSatisfying(
                        RateLimitExceededException.class,
                        thrown -> assertThat(thrown.decision().retryAfterSeconds())
                                .isEqualTo(6));
    }

    @Test
    void misuseIsAnErrorThatNamesTheCause() {
        assertThatIllegalArgumentException()
                .isThrownBy(() -> quota.acquire(11))
                .withMessageContaining("could never admit a cost of 11");
        assertThatIllegalArgumentException().isThrownBy(() -> quota.acquire(0)).withMessageContaining("a cost is 1 to");
        assertThatIllegalArgumentException().isThrownBy(jobs::acquire).withMessageContaining("use takeSlot()");
        assertThatIllegalArgumentException().isThrownBy(quota::takeSlot).withMessageContaining("use acquire()");
        assertThatIllegalArgumentException()
                .isThrownBy(() -> engine.quota("nope", "ada"))
                .withMessageContaining("policies.nope.limit");
    }

    @Test
    void keysFromDifferentSourcesNeverShareABucket() {
        quota.acquire(10);
        for (Caller.Source source : Caller.Source.values()) {
            assertThat(engine.quota("default", new Caller(source, "ada", null, null, Map.of(), Map.of()))
                            .acquire(10)
                            .admitted())
                    .isTrue();
        }
    }

    @Test
    void anAddressIsOneBucketHoweverItIsSpelled() {
        assertThat(Stream.of("10.0.0.1", "::ffff:10.0.0.1", "10.0.0.1:443")
                        .map(address -> engine.quota("ip", address).acquire().admitted()))
                .containsExactly(true, false, false);
    }

    @Test
    void releasingTwiceFreesOneSlot() {
        Slot first = jobs.takeSlot().slot();
        jobs.takeSlot();
        first.release();
        first.release();
        assertThat(List.of(jobs.takeSlot().admitted(), jobs.takeSlot().admitted()))
                .containsExactly(true, false);
    }

    @Test
    void aForgottenSlotEndsAfterMaxHold() {
        jobs.takeSlot();
        jobs.takeSlot();
        engine.advanceTime(Duration.ofMinutes(4));
        assertThat(jobs.peek().admitted()).isFalse();
        engine.advanceTime(Duration.ofMinutes(1));
        assertThat(jobs.peek().remaining()).isEqualTo(2);
    }

    @Test
    void usageCountsTheLastHourByTheMinute() {
        Engines.admitted(quota, 12);
        engine.advanceTime(Duration.ofMinutes(1));
        quota.acquire();
        assertThat(quota.usage())
                .extracting(usage -> usage.admitted() + "/" + usage.refused())
                .containsExactly("10/2", "1/0");
        engine.advanceTime(Duration.ofHours(1));
        assertThat(quota.usage()).isEmpty();
    }

    @Test
    void aReactiveOperationRunsOnEachSubscription() {
        Uni<Decision> acquire = quota.reactive().acquire(4);
        assertThat(quota.peek().remaining()).isEqualTo(10);
        assertThat(Stream.generate(() -> acquire.await().indefinitely().admitted())
                        .limit(3))
                .containsExactly(true, true, false);
    }

    @Test
    void anUnlimitedOrDisabledLimiterAdmitsEverything() {
        assertThat(Engines.admitted(engine.quota("free", "ada"), 100)).isEqualTo(100);
        try (Engine disabled = Engines.local("enabled=false\nlimit=1/day")) {
            assertThat(Engines.admitted(disabled.quota("anything", "ada"), 100)).isEqualTo(100);
            assertThat(disabled.quota("anything", "ada").takeSlot().admitted()).isTrue();
        }
    }
}
