package dev.ratelimit.runtime.store.local;

import dev.ratelimit.runtime.store.RoutedOperation;
import dev.ratelimit.runtime.time.Clock;
import dev.ratelimit.store.BucketKey;
import dev.ratelimit.store.Lease;
import dev.ratelimit.store.Limit;
import dev.ratelimit.store.Operation.Kind;
import java.time.Duration;
import java.util.List;
import java.util.UUID;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jetbrains.lincheck.datastructures.IntGen;
import org.jetbrains.lincheck.datastructures.ModelCheckingOptions;
import org.jetbrains.lincheck.datastructures.Operation;
import org.jetbrains.lincheck.datastructures.Param;
import org.jetbrains.lincheck.datastructures.StressOptions;
import org.junit.jupiter.api.Test;

/** Charges, refunds and slots stay linearizable while the table grows, evicts and is swept. */
@Param(name = "key", gen = IntGen.class, conf = "0:1")
public class LocalStoreLincheckTest {
    private static final Limit LIMIT = new Limit(2, Duration.ofDays(1), 2, Duration.ZERO, 0);
    private static final Limit ROOMY = new Limit(1000, Duration.ofDays(1), 1000, Duration.ZERO, 0);
    private static final int MAX_KEYS = 6;
    private static final List<BucketKey> KEYS = IntStream.range(0, 200)
            .mapToObj(i -> new BucketKey.Scope("test").key('x', "" + i))
            .toList();
    private static final List<Lease> LEASES = Stream.generate(() -> new Lease(UUID.randomUUID(), 1, Duration.ofDays(1)))
            .limit(2)
            .toList();
    private static final Clock FROZEN = new Clock();

    static {
        FROZEN.freeze();
    }

    private final LocalStore store = new LocalStore(FROZEN, MAX_KEYS, 1);
    private final AtomicInteger strangers = new AtomicInteger(3);

    private boolean apply(dev.ratelimit.store.Operation... group) {
        var _ = store.apply(List.of(group));
        return RoutedOperation.admitted(List.of(group));
    }

    private static dev.ratelimit.store.Operation rate(Kind kind, int key, Limit limit, long amount) {
        return new dev.ratelimit.store.Operation(kind, KEYS.get(key), limit, amount, false);
    }

    private static dev.ratelimit.store.Operation slot(Kind kind, int holder) {
        return new dev.ratelimit.store.Operation(kind, KEYS.get(2), LEASES.get(holder), false);
    }

    @Operation
    public boolean acquire(@Param(name = "key") int key) {
        return apply(rate(Kind.ACQUIRE, key, LIMIT, 1));
    }

    @Operation
    public boolean acquireBoth() {
        return apply(rate(Kind.ACQUIRE, 0, LIMIT, 1), rate(Kind.ACQUIRE, 1, LIMIT, 1));
    }

    @Operation
    public void refund(@Param(name = "key") int key) {
        apply(rate(Kind.ADJUST, key, LIMIT, -1));
    }

    @Operation
    public boolean acquireWithSlot(@Param(name = "key") int key) {
        return apply(rate(Kind.ACQUIRE, key, LIMIT, 1), slot(Kind.TAKE_SLOT, key));
    }

    @Operation
    public void release(@Param(name = "key") int holder) {
        apply(slot(Kind.RELEASE_SLOT, holder));
    }

    /** New keys that are hardly used, so that they are what eviction takes. */
    @Operation
    public void flood() {
        for (int i = 0; i < 3; i++) {
            apply(rate(Kind.ACQUIRE, strangers.getAndIncrement(), ROOMY, 1));
        }
    }

    @Test
    void underExploredInterleavings() {
        new ModelCheckingOptions()
                .iterations(6)
                .invocationsPerIteration(60)
                .threads(2)
                .actorsPerThread(3)
                .actorsBefore(3)
                .check(getClass());
    }

    @Test
    void underStress() {
        new StressOptions()
                .iterations(10)
                .invocationsPerIteration(500)
                .threads(2)
                .actorsPerThread(4)
                .check(getClass());
    }
}
