package dev.ratelimit;

import static dev.ratelimit.testing.Engines.admitted;
import static org.assertj.core.api.Assertions.assertThat;

import dev.ratelimit.runtime.limiter.Engine;
import dev.ratelimit.testing.Engines;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The bucket's behaviour, through the public API on a frozen clock. */
class WorkedExamplesTest {
    @AutoClose
    private final Engine engine = Engines.local("""
            default-plan=free
            burst-window=10s
            plans.free.limit=60/min
            plans.free.burst=120
            plans.pro.limit=600/min
            plans.pro.burst=1200
            policies.deep.limit=10/s
            policies.deep.burst=50
            policies.deep.burst-window=none
            policies.shallow.limit=600/min
            policies.shallow.burst=20
            policies.seven.limit=7/min
            policies.strict.limit=60/min
            policies.strict.penalty=1
            """);

    private final Caller caller = Caller.of("acme").withPlan("Pro");
    private final Quota pro = engine.quota("default", caller);

    @BeforeEach
    void freeze() {
        engine.freezeTime();
    }

    private void pass(long millis) {
        engine.advanceTime(Duration.ofMillis(millis));
    }

    private Duration untilFull(Decision decision) {
        return Duration.between(engine.quota("default", "unused").peek().resetAt(), decision.resetAt());
    }

    private static void assertRefused(Decision decision, long remaining, long retryAfter) {
        assertThat(decision)
                .extracting(Decision::admitted, Decision::remaining, Decision::retryAfterSeconds)
                .containsExactly(false, remaining, retryAfter);
    }

    private static void assertAdmitted(Decision decision, long remaining) {
        assertThat(decision).extracting(Decision::admitted, Decision::remaining).containsExactly(true, remaining);
    }

    @Test
    void thirteenAtOnceAreBackAfterThirteenTenths() {
        admitted(pro, 12);
        Decision last = pro.acquire();
        assertAdmitted(last, 587);
        assertThat(untilFull(last)).isEqualTo(Duration.ofMillis(1300));
    }

    @Test
    void usedPermitsDrainContinuously() {
        assertThat(admitted(pro, 100)).isEqualTo(100);
        assertThat(pro.peek().remaining()).isEqualTo(500);
        pass(1000);
        assertAdmitted(pro.acquire(), 509);
    }

    @Test
    void remainingIsNegativeInOverdraft() {
        admitted(pro, 699);
        assertAdmitted(pro.acquire(), -100);
    }

    @Test
    void aDrawnBurstIsRefusedUntilRemainingIsZero() {
        assertThat(admitted(pro, 1200)).isEqualTo(1200);
        Decision refused = pro.acquire();
        assertRefused(refused, -600, 60);
        assertThat(untilFull(refused)).isEqualTo(Duration.ofMinutes(2));
        pass(10_000);
        assertRefused(pro.acquire(), -500, 50);
        pass(38_000);
        assertRefused(pro.acquire(), -120, 12);
        pass(12_000);
        assertThat(admitted(pro, 700)).isEqualTo(600);
    }

    @Test
    void anOverdraftEndsWithItsWindow() {
        admitted(pro, 900);
        pass(9000);
        assertAdmitted(pro.acquire(), -211);
        pass(2000);
        assertRefused(pro.acquire(), -191, 20);
    }

    @Test
    void theSustainedRateIsNeverRefused() {
        for (int i = 0; i < 36_000; i++) {
            assertThat(pro.acquire().admitted()).isTrue();
            pass(100);
        }
    }

    @Test
    void aLoopThatNeverWaitsStallsFiftySecondsOfEveryMinute() {
        List<Long> stalls = new ArrayList<>();
        long refusedInARow = 0;
        for (int i = 0; i < 60 * 600; i++) {
            if (!pro.acquire().admitted()) {
                refusedInARow++;
            } else if (refusedInARow > 0) {
                stalls.add(Math.round(refusedInARow / 60.0));
                refusedInARow = 0;
            }
            engine.advanceTime(Duration.ofNanos(16_667_000));
        }
        assertThat(stalls).hasSize(9).containsOnly(50L);
    }

    @Test
    void eachPlanHasABucketOfItsOwn() {
        Quota free = engine.quota("default", caller.withPlan("free"));
        assertThat(admitted(free, 121)).isEqualTo(120);
        assertAdmitted(pro.acquire(), 599);
        assertThat(free.acquire().admitted()).isFalse();
    }

    @Test
    void aRaisedLimitKeepsWhatIsUsed() {
        admitted(pro, 1200);
        assertAdmitted(
                engine.quota("default", caller.withLimit("default", Rate.parse("2000/min")))
                        .acquire(),
                799);
    }

    @ParameterizedTest
    @CsvSource({"deep, 50, -40, 1", "shallow, 20, 0, 1", "seven, 7, 0, 9"})
    void theRequestAfterTheBurstIsRefused(String policy, int burst, long remaining, long retryAfter) {
        Quota quota = engine.quota(policy, "key");
        assertThat(admitted(quota, burst)).isEqualTo(burst);
        assertRefused(quota.acquire(), remaining, retryAfter);
    }

    @ParameterizedTest
    @CsvSource({"120, 1", "130, 11", "1000, 61"})
    void aTightLoopLengthensItsWaitByOnePeriodAtMost(int requests, long retryAfter) {
        Quota quota = engine.quota("strict", "key");
        assertThat(admitted(quota, requests - 1)).isEqualTo(60);
        assertThat(quota.acquire().retryAfterSeconds()).isEqualTo(retryAfter);
    }

    @Test
    void workersThatObeyRetryAfterGetTheFullRateUnderAPenalty() {
        Quota quota = engine.quota("strict", "key");
        admitted(quota, 60);
        long[] backAt = new long[5];
        int admitted = 0;
        for (int second = 1; second <= 600; second++) {
            pass(1000);
            for (int worker = 0; worker < backAt.length; worker++) {
                while (backAt[worker] <= second) {
                    Decision decision = quota.acquire();
                    admitted += decision.admitted() ? 1 : 0;
                    backAt[worker] = second + decision.retryAfterSeconds();
                }
            }
        }
        assertThat(admitted).isEqualTo(600);
    }

    @ParameterizedTest
    @CsvSource({"7470, 2", "8470, 1"})
    void aWaitIsRoundedUpAndARetryThenIsAdmitted(long millisPassed, long retryAfter) {
        Quota quota = engine.quota("seven", "key");
        admitted(quota, 7);
        pass(millisPassed);
        assertThat(quota.acquire().retryAfterSeconds()).isEqualTo(retryAfter);
        pass(retryAfter * 1000);
        assertThat(quota.acquire().admitted()).isTrue();
    }
}
