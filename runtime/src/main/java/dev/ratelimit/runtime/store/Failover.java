package dev.ratelimit.runtime.store;

import static java.util.Objects.requireNonNullElse;

import dev.ratelimit.runtime.store.RoutedOperation.Answerer;
import dev.ratelimit.runtime.time.Clock;
import dev.ratelimit.store.BucketStore;
import dev.ratelimit.store.Operation;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicLong;
import org.jboss.logging.Logger;

/** Lets {@code on-store-failure} answer the groups that a store fails. */
final class Failover implements Route {
    private static final Logger LOG = Logger.getLogger(Failover.class);
    private static final long QUIET_MICROS = 60_000_000;
    private static final long DENIED_WAIT_MICROS = 1_000_000;

    private final String name;
    private final BucketStore store;
    private final BucketStore fallback;
    private final Clock clock;
    private final StoreWatcher watcher;
    private final StrayLeases strays;
    private final AtomicLong nextWarning = new AtomicLong();

    Failover(String name, BucketStore store, BucketStore fallback, Clock clock, StoreWatcher watcher) {
        this.name = name;
        this.store = store;
        this.fallback = fallback;
        this.clock = clock;
        this.watcher = watcher;
        this.strays = new StrayLeases(store);
    }

    @Override
    public CompletableFuture<Void> apply(List<? extends RoutedOperation> group) {
        if (group.get(0).answerer() == Answerer.FALLBACK) {
            return fallback.apply(group);
        }
        long start = watcher.start();
        CompletableFuture<Void> answer;
        try {
            answer = store.apply(group);
        } catch (RuntimeException e) {
            answer = CompletableFuture.failedFuture(e);
        }
        return answer.thenRun(() -> watcher.finish(name, start, false))
                .exceptionallyCompose(
                        failure -> recover(group, start, requireNonNullElse(failure.getCause(), failure)));
    }

    private CompletableFuture<Void> recover(List<? extends RoutedOperation> group, long start, Throwable failure) {
        if (failure instanceof KeysApartException && group.size() > 1) {
            return InTurn.apply(group, Operation::key, _ -> this);
        }
        watcher.finish(name, start, true);
        warn(failure);
        group.forEach(strays::note);
        standIn(group);
        return BucketStore.DONE;
    }

    /** One thread calls it, once a second. */
    void tidy() {
        strays.release();
    }

    private void standIn(List<? extends RoutedOperation> group) {
        List<RoutedOperation> local = new ArrayList<>();
        for (RoutedOperation operation : group) {
            boolean denied =
                    operation.onFailure() == OnFailure.DENY && operation.kind().canRefuse();
            operation.answer(0, denied ? DENIED_WAIT_MICROS : 0, 0, clock.toEpochMicros(clock.micros()));
            operation.carry(0);
            if (operation.onFailure() == OnFailure.LOCAL) {
                operation.answeredBy(Answerer.FALLBACK);
                local.add(operation);
            } else {
                operation.answeredBy(denied ? Answerer.DENIAL : Answerer.NOBODY);
            }
        }
        if (!RoutedOperation.admitted(group)) {
            local.forEach(Operation::withhold);
        }
        if (!local.isEmpty()) {
            // The local store answers on this thread.
            var _ = fallback.apply(local);
        }
    }

    private void warn(Throwable failure) {
        long now = clock.micros();
        long next = nextWarning.get();
        if (now >= next && nextWarning.compareAndSet(next, now + QUIET_MICROS)) {
            LOG.warnf(
                    "The rate limit store '%s' failed, so on-store-failure decides (logged once a minute): %s",
                    name, failure);
        }
    }
}
