package dev.ratelimit.runtime.limiter;

import dev.ratelimit.Decision;
import dev.ratelimit.ReactiveQuota;
import dev.ratelimit.Usage;
import dev.ratelimit.runtime.decision.Claim;
import dev.ratelimit.store.Operation.Kind;
import io.smallrye.mutiny.Uni;
import java.util.List;
import java.util.function.Supplier;

/** The reactive way to call a bucket's operations. */
record UniQuota(BucketQuota quota) implements ReactiveQuota {
    @Override
    public Uni<Decision> acquire(long cost) {
        return run(() -> quota.onRate(Kind.ACQUIRE, cost, 1));
    }

    @Override
    public Uni<Decision> peek() {
        return run(quota::peeking);
    }

    @Override
    public Uni<Decision> charge(long cost) {
        return run(() -> quota.onRate(Kind.ADJUST, cost, 1));
    }

    @Override
    public Uni<Decision> refund(long cost) {
        return run(() -> quota.onRate(Kind.ADJUST, cost, -1));
    }

    @Override
    public Uni<Void> reset() {
        return run(() -> quota.onRate(Kind.RESET, 1, 1)).replaceWithVoid();
    }

    @Override
    public Uni<Decision> takeSlot() {
        return run(quota::onSlot);
    }

    @Override
    public Uni<List<Usage>> usage() {
        return new OnSubscription<>(quota::readUsage, _ -> {});
    }

    private Uni<Decision> run(Supplier<Claim> claims) {
        return new OnSubscription<Decision>(
                () -> {
                    Claim claim = claims.get();
                    return quota.submit(claim).thenApply(_ -> BucketQuota.handOver(claim));
                },
                unwanted -> unwanted.slot().release());
    }
}
