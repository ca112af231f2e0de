package dev.ratelimit.runtime.store.local;

import dev.ratelimit.store.Bucket;
import dev.ratelimit.store.Limit;
import dev.ratelimit.store.Operation;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.time.Duration;
import java.util.HashSet;
import java.util.Set;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/** What the local store keeps for one key, behind a lock of its own. A cell that was dropped can never be locked. */
final class Cell extends Bucket {
    private static final int FREE = 0;
    private static final int LOCKED = 1;
    private static final int DROPPED = 2;
    private static final int YIELDS_PER_COLLISION = 16;
    private static final Limit NO_RATE = new Limit(1, Duration.ofSeconds(1), 1, Duration.ZERO, 0);
    private static final VarHandle STATE = stateHandle();

    final long fingerprint;

    // Born locked, so that nothing drops it before its first use.
    @SuppressWarnings("UnusedVariable")
    private int state = LOCKED;

    private @Nullable Set<UUID> leases;

    Cell(long fingerprint) {
        super(NO_RATE);
        this.fingerprint = fingerprint;
    }

    /**
     * Returns false if the cell was dropped. A thread that collides stays away for a few microseconds: that lets
     * the holder keep the cache line for several decisions, which beats passing it back and forth for each.
     */
    @SuppressWarnings("ThreadPriorityCheck") // a holder that lost its core must get it back
    boolean lock() {
        while (true) {
            int seen = (int) STATE.compareAndExchangeAcquire(this, FREE, LOCKED);
            if (seen != LOCKED) {
                return seen == FREE;
            }
            for (int i = 0; i < YIELDS_PER_COLLISION; i++) {
                Thread.yield();
            }
        }
    }

    boolean tryLock() {
        return STATE.compareAndSet(this, FREE, LOCKED);
    }

    void unlock() {
        STATE.setRelease(this, FREE);
    }

    /** Takes the place of {@link #unlock}. */
    void drop() {
        STATE.setRelease(this, DROPPED);
    }

    boolean holdsSlots() {
        return leases != null;
    }

    boolean fits(Operation operation, long now) {
        if (operation.kind().onSlots()) {
            return slotFits(operation);
        }
        // The clock is read before the lock is taken, so another thread may have been here with a later reading.
        return examine(operation, Math.max(now, updatedAt()));
    }

    void carryOut(Operation operation, boolean admitted, long epochMicros) {
        if (operation.kind().onSlots()) {
            concludeSlot(operation, admitted, epochMicros);
        } else {
            conclude(operation, admitted, epochMicros);
        }
    }

    private boolean slotFits(Operation operation) {
        return !operation.kind().canRefuse() || held() < operation.lease().slots();
    }

    // Leases need no expiry here: their holders die with this store.
    private void concludeSlot(Operation operation, boolean admitted, long epochMicros) {
        boolean fits = slotFits(operation);
        Operation.Kind kind = operation.kind();
        if (kind == Operation.Kind.RENEW_SLOT || (kind == Operation.Kind.TAKE_SLOT && fits && admitted)) {
            if (leases == null) {
                leases = new HashSet<>();
            }
            leases.add(operation.lease().id());
        } else if (kind == Operation.Kind.RELEASE_SLOT && leases != null) {
            leases.remove(operation.lease().id());
            if (leases.isEmpty()) {
                leases = null;
            }
        }
        operation.answer(held(), fits ? 0 : 1, 0, epochMicros);
    }

    private int held() {
        return leases == null ? 0 : leases.size();
    }

    private static VarHandle stateHandle() {
        try {
            return MethodHandles.lookup().findVarHandle(Cell.class, "state", int.class);
        } catch (ReflectiveOperationException e) {
            throw new LinkageError(e.getMessage(), e);
        }
    }
}
