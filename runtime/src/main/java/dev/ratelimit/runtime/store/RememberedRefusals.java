package dev.ratelimit.runtime.store;

import dev.ratelimit.runtime.store.RoutedOperation.Answerer;
import dev.ratelimit.runtime.time.Clock;
import dev.ratelimit.store.Bucket;
import dev.ratelimit.store.BucketKey;
import dev.ratelimit.store.BucketStore;
import dev.ratelimit.store.Operation;
import dev.ratelimit.store.Operation.Kind;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/**
 * Repeats a store's rate refusal for up to a second, so that a flood hardly reaches it. Other instances can only add to
 * a bucket, short of a refund, so the refusal stays true until its wait is over.
 */
final class RememberedRefusals implements Route {
    static final int MAX_KEYS = 100_000;
    private static final long LONGEST_MICROS = 1_000_000;

    private final Route next;
    private final Clock clock;
    private final Map<BucketKey, Memory> memories = new ConcurrentHashMap<>();

    RememberedRefusals(Route next, Clock clock) {
        this.next = next;
        this.clock = clock;
    }

    @Override
    public CompletableFuture<Void> apply(List<? extends RoutedOperation> group) {
        long asked = clock.micros();
        if (!memories.isEmpty()) {
            if (refuseFromMemory(group, asked)) {
                return BucketStore.DONE;
            }
            for (RoutedOperation operation : group) {
                Memory memory = onRate(operation) ? memories.remove(operation.key()) : null;
                if (memory != null) {
                    operation.carry(memory.close());
                }
            }
        }
        return next.apply(group).thenRun(() -> learn(group, asked));
    }

    private boolean refuseFromMemory(List<? extends RoutedOperation> group, long now) {
        List<RoutedOperation> unasked = null;
        boolean refused = false;
        for (RoutedOperation operation : group) {
            Memory memory = isRequest(operation) ? memories.get(operation.key()) : null;
            if (memory != null && memory.refuse(operation, now)) {
                refused = true;
            } else {
                unasked = unasked == null ? new ArrayList<>() : unasked;
                unasked.add(operation);
            }
        }
        if (refused && unasked != null) {
            unasked.forEach(operation -> operation.answeredBy(Answerer.NOBODY));
        }
        return refused;
    }

    private void learn(List<? extends RoutedOperation> group, long asked) {
        for (RoutedOperation operation : group) {
            if (operation.kind() == Kind.ADJUST || operation.kind() == Kind.RESET) {
                // A refusal that was in flight before it may have been learned meanwhile.
                hand(memories.remove(operation.key()));
            } else if (operation.refuses()
                    && onRate(operation)
                    && operation.answerer() == Answerer.STORE
                    && memories.size() < MAX_KEYS) {
                hand(memories.put(operation.key(), new Memory(operation, asked, clock.micros())));
            }
        }
    }

    /** Forgets what has expired. One thread calls it, once a second. */
    void tidy() {
        long now = clock.micros();
        memories.forEach((key, memory) -> {
            if (now >= memory.until && memories.remove(key, memory)) {
                hand(memory);
            }
        });
    }

    void clear() {
        memories.clear();
    }

    /** Hands the store the penalties of a memory that no later call will carry. */
    private void hand(@Nullable Memory memory) {
        int owed = memory == null ? 0 : memory.close();
        if (memory != null && owed > 0) {
            RoutedOperation carrier = memory.refusal.followUp(Kind.PEEK, 1);
            carrier.carry(owed);
            next.send(carrier);
        }
    }

    private static boolean onRate(Operation operation) {
        return !operation.kind().onSlots() && !operation.kind().onUsage();
    }

    private static boolean isRequest(Operation operation) {
        return (operation.kind() == Kind.ACQUIRE || operation.kind() == Kind.CHECK) && !operation.shadow();
    }

    /** A copy of the refused bucket, on which the usual arithmetic gives later waits and penalties. */
    private static final class Memory {
        final RoutedOperation refusal;
        final long until;
        private final Bucket copy;
        private final long storeAhead;
        private int owed;
        private boolean closed;

        // The store decided between the two times. The earlier bounds the memory, the later keeps the waits true.
        Memory(RoutedOperation refusal, long asked, long answered) {
            this.refusal = refusal;
            this.until = asked + Math.min(LONGEST_MICROS, refusal.waitMicros());
            this.copy = new Bucket(refusal, answered);
            this.storeAhead = refusal.epochMicros() - answered;
        }

        synchronized boolean refuse(Operation operation, long now) {
            if (closed
                    || now >= until
                    || operation.amount() < refusal.amount()
                    || !operation.bucketLimit().equals(refusal.bucketLimit())
                    || copy.examine(operation, Math.max(now, copy.updatedAt()))) {
                return false;
            }
            copy.conclude(operation, false, now + storeAhead);
            if (operation.bucketLimit().penalty() > 0) {
                owed++;
            }
            return true;
        }

        synchronized int close() {
            closed = true;
            return owed;
        }
    }
}
