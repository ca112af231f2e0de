package dev.ratelimit.store;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.ratelimit.Usage;
import dev.ratelimit.store.Operation.Kind;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.LongAdder;
import org.junit.jupiter.api.Test;

/** What every {@link BucketStore} must do. Extend it and give it a store. It needs only JUnit. */
public abstract class BucketStoreContract {
    /** So slow that nothing drains while a test runs. */
    private static final Duration YEAR = Duration.ofDays(365);

    private static final Limit TEN = limit(10, 0);

    // One subject, so that the keys of a group are in one partition.
    private final String subject = UUID.randomUUID().toString();
    private final BucketKey key = key("first");
    private final BucketKey other = key("second");

    protected abstract BucketStore store();

    private BucketKey key(String scope) {
        return new BucketKey.Scope(scope).key('x', subject);
    }

    private static Limit limit(long permits, long penalty) {
        return new Limit(permits, YEAR, permits, Duration.ZERO, penalty);
    }

    private Operation apply(Operation... group) {
        store().apply(List.of(group)).orTimeout(30, TimeUnit.SECONDS).join();
        return group[0];
    }

    private Operation rate(Kind kind, long amount) {
        return new Operation(kind, key, TEN, amount, false);
    }

    private long remaining(BucketKey bucket) {
        return TEN.remaining(
                apply(new Operation(Kind.PEEK, bucket, TEN, 1, false)).used());
    }

    private Operation slot(Kind kind, Lease lease) {
        return new Operation(kind, key("slots"), lease, false);
    }

    private static Lease lease(int slots) {
        return new Lease(UUID.randomUUID(), slots, Duration.ofMinutes(1));
    }

    @Test
    public void admitsACostOnlyIfAllOfItFits() {
        assertTrue(apply(rate(Kind.ACQUIRE, 8)).fits());
        assertFalse(apply(rate(Kind.ACQUIRE, 5)).fits());
        assertEquals(2, remaining(key));
        assertTrue(apply(rate(Kind.ACQUIRE, 2)).fits());
        assertEquals(10, remaining(other));
    }

    @Test
    public void answersWithTheWaitAndTheTime() {
        apply(rate(Kind.ACQUIRE, 10));
        Operation refused = apply(rate(Kind.ACQUIRE, 1));
        assertEquals((double) YEAR.dividedBy(10).toSeconds(), refused.waitMicros() / 1e6, 60);
        assertEquals(System.currentTimeMillis() / 1e3, refused.epochMicros() / 1e6, 60);
    }

    @Test
    public void drainsAtTheRate() throws InterruptedException {
        Limit quick = new Limit(1, Duration.ofMillis(50), 1, Duration.ZERO, 0);
        apply(new Operation(Kind.ACQUIRE, key, quick, 1, false));
        Thread.sleep(60);
        assertTrue(apply(new Operation(Kind.ACQUIRE, key, quick, 1, false)).fits());
    }

    @Test
    public void checksAndPeeksTakeNothing() {
        assertTrue(apply(rate(Kind.CHECK, 10)).fits());
        assertTrue(apply(rate(Kind.PEEK, 10)).fits());
        assertEquals(10, remaining(key));
    }

    @Test
    public void adjustsPastTheBurstButNotBelowZero() {
        assertTrue(apply(rate(Kind.ADJUST, 25)).fits());
        assertEquals(-15, remaining(key));
        apply(rate(Kind.ADJUST, -100));
        assertEquals(10, remaining(key));
    }

    @Test
    public void forgetsOnResetAndOnClear() {
        apply(rate(Kind.ACQUIRE, 10), new Operation(Kind.ACQUIRE, other, TEN, 10, false));
        apply(rate(Kind.RESET, 1));
        assertEquals(List.of(10L, 0L), List.of(remaining(key), remaining(other)));
        store().clear().join();
        assertEquals(10, remaining(other));
    }

    @Test
    public void carriesWhatIsUsedOverToANewLimit() {
        apply(rate(Kind.ACQUIRE, 10));
        Limit raised = limit(70, 0);
        assertEquals(
                59,
                raised.remaining(apply(new Operation(Kind.ACQUIRE, key, raised, 1, false))
                        .used()));
    }

    @Test
    public void takesNothingFromAGroupThatOneRefuses() {
        apply(rate(Kind.ACQUIRE, 10));
        apply(new Operation(Kind.ACQUIRE, other, TEN, 1, false), slot(Kind.TAKE_SLOT, lease(1)), rate(Kind.ACQUIRE, 1));
        assertEquals(10, remaining(other));
        assertTrue(apply(slot(Kind.TAKE_SLOT, lease(1))).fits());
    }

    @Test
    public void aShadowThatDoesNotFitHoldsNothingUp() {
        apply(rate(Kind.ACQUIRE, 10));
        assertFalse(
                apply(new Operation(Kind.ACQUIRE, key, TEN, 1, true), new Operation(Kind.ACQUIRE, other, TEN, 1, false))
                        .fits());
        assertEquals(List.of(0L, 9L), List.of(remaining(key), remaining(other)));
    }

    @Test
    public void chargesThePenaltyOfEarlierRefusals() {
        Limit strict = limit(10, 1);
        apply(new Operation(Kind.ACQUIRE, key, strict, 10, false));
        Operation next = new Operation(Kind.ACQUIRE, key, strict, 1, false);
        next.carry(12);
        assertEquals(-3, strict.remaining(apply(next).used()));
    }

    @Test
    public void holdsASlotUntilItsOwnLeaseIsReleased() {
        Lease first = lease(2);
        assertTrue(apply(slot(Kind.TAKE_SLOT, first)).fits());
        assertTrue(apply(slot(Kind.TAKE_SLOT, lease(2))).fits());
        assertFalse(apply(slot(Kind.PEEK_SLOT, lease(2))).fits());
        apply(slot(Kind.RELEASE_SLOT, first));
        apply(slot(Kind.RELEASE_SLOT, first));
        assertTrue(apply(slot(Kind.TAKE_SLOT, lease(2))).fits());
        assertFalse(apply(slot(Kind.TAKE_SLOT, lease(2))).fits());
    }

    @Test
    public void groupsOnOneKeyTakeEffectInTheOrderOfTheCalls() {
        Lease first = lease(1);
        List<Operation> operations = List.of(
                slot(Kind.TAKE_SLOT, first),
                slot(Kind.TAKE_SLOT, lease(1)),
                slot(Kind.RELEASE_SLOT, first),
                slot(Kind.TAKE_SLOT, lease(1)),
                slot(Kind.TAKE_SLOT, lease(1)));
        operations.stream()
                .map(operation -> store().apply(List.of(operation)))
                .toList()
                .forEach(CompletableFuture::join);
        assertEquals(
                List.of(true, false, true, true, false),
                operations.stream().map(Operation::fits).toList());
    }

    @Test
    public void aRenewalBringsALostLeaseBack() {
        apply(slot(Kind.RENEW_SLOT, lease(1)));
        assertFalse(apply(slot(Kind.TAKE_SLOT, lease(1))).fits());
    }

    @Test
    public void sumsTheLastHoursUsageByTheMinute() {
        Instant now = Instant.now().truncatedTo(ChronoUnit.MINUTES);
        Instant earlier = now.minusSeconds(600);
        for (Usage usage : List.of(
                new Usage(now.minusSeconds(7200), 9, 9),
                new Usage(now, 1, 2),
                new Usage(earlier, 5, 0),
                new Usage(now, 3, 4))) {
            apply(new Operation(Kind.ADD_USAGE, key, List.of(usage)));
        }
        assertEquals(
                List.of(new Usage(earlier, 5, 0), new Usage(now, 4, 6)),
                apply(new Operation(Kind.READ_USAGE, key, List.of())).usage());
    }

    @Test
    public void isExactUnderConcurrency() {
        Limit thousand = limit(1000, 0);
        LongAdder admitted = new LongAdder();
        try (ExecutorService threads = Executors.newFixedThreadPool(8)) {
            for (int i = 0; i < 3000; i++) {
                Operation a = new Operation(Kind.ACQUIRE, i % 2 == 0 ? key : other, thousand, 1, false);
                Operation b = new Operation(Kind.ACQUIRE, i % 2 == 0 ? other : key, thousand, 1, false);
                threads.execute(() -> admitted.add(apply(a, b).fits() && b.fits() ? 1 : 0));
            }
        }
        assertEquals(1000, admitted.sum());
    }
}
