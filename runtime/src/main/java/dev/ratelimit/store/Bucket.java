package dev.ratelimit.store;

/**
 * The state of one bucket, and all the arithmetic on it. It is not thread-safe. {@code decide.lua} is its twin.
 *
 * <p>A store calls {@link #examine} for each operation of a group, then {@link #conclude} for each.
 */
public class Bucket {
    private Limit limit;
    private double used;
    private long micros;

    // The open overdraft: the time it has left, and what `used` would be had nothing drained since it opened.
    private long windowLeft;
    private double drawn;

    /** Since the last admission. Counted only under a penalty. */
    private int refusals;

    /** A bucket of which nothing is used. */
    public Bucket(Limit limit) {
        this.limit = limit;
    }

    /** A bucket as the answer to a refused operation describes it. It holds for that cost and any larger one. */
    public Bucket(Operation refused, long now) {
        this.limit = refused.bucketLimit();
        this.used = refused.used();
        this.refusals = refused.refusals();
        this.micros = now;
    }

    /** Brings the bucket up to a time in microseconds, and says whether the operation fits. It takes nothing. */
    public final boolean examine(Operation operation, long now) {
        drainUntil(now);
        if (!operation.bucketLimit().equals(limit)) {
            changeTo(operation.bucketLimit());
        }
        if (windowLeft > 0 && !inOverdraft()) {
            windowLeft = 0;
        }
        if (operation.earlierRefusals() > 0) {
            refuse(operation.earlierRefusals());
        }
        return !operation.kind().canRefuse() || excess(operation.amount()) <= 0;
    }

    /**
     * Carries out an examined operation and answers it.
     *
     * @param admitted whether its whole group fits
     */
    public final void conclude(Operation operation, boolean admitted, long epochMicros) {
        Operation.Kind kind = operation.kind();
        long amount = operation.amount();
        long wait = 0;
        if (kind.canRefuse() && excess(amount) > 0) {
            if (kind != Operation.Kind.PEEK) {
                refuse(1);
            }
            wait = limit.microsToDrain(excess(amount));
        } else if (kind == Operation.Kind.ADJUST) {
            add(amount);
        } else if (kind == Operation.Kind.RESET) {
            empty();
        } else if (admitted && kind != Operation.Kind.PEEK) {
            refusals = 0;
            if (kind == Operation.Kind.ACQUIRE) {
                add(amount);
            }
        }
        operation.answer(used, wait, refusals, epochMicros);
    }

    /** How much of the burst is used at a time. At zero, dropping the bucket changes nothing. */
    public final double shareUsed(long now) {
        return usedAt(now) / (limit.burst() * limit.unit());
    }

    /** The time that the bucket was last brought up to. */
    public final long updatedAt() {
        return micros;
    }

    private double usedAt(long now) {
        double left = used - elapsed(now) * limit.drain();
        return left > 0 ? left : 0;
    }

    private long elapsed(long now) {
        return now > micros ? now - micros : 0;
    }

    private void drainUntil(long now) {
        used = usedAt(now);
        if (windowLeft > 0) {
            windowLeft = Math.max(0, windowLeft - elapsed(now));
        }
        micros = now;
        if (used == 0) {
            empty();
        }
    }

    private void changeTo(Limit next) {
        if (next.unit() != limit.unit()) {
            used = Math.ceil(used / limit.unit() * next.unit());
            drawn = Math.ceil(drawn / limit.unit() * next.unit());
        }
        limit = next;
    }

    private boolean inOverdraft() {
        return limit.windowMicros() > 0 && used > limit.permits() * limit.unit();
    }

    /** The units that must drain before a cost is admitted. */
    private double excess(long cost) {
        double ceiling = (limit.burst() - cost) * limit.unit();
        if (inOverdraft() && (windowLeft == 0 || drawn > ceiling)) {
            return used - Math.min(ceiling, limit.permits() * limit.unit());
        }
        return used - ceiling;
    }

    private void add(long permits) {
        boolean wasInOverdraft = inOverdraft();
        double units = permits * limit.unit();
        used += units;
        if (used <= 0) {
            empty();
        } else if (wasInOverdraft) {
            drawn += units;
        } else if (inOverdraft()) {
            windowLeft = limit.windowMicros();
            drawn = used;
        }
    }

    private void refuse(int times) {
        if (limit.penalty() > 0) {
            long before = penaltySoFar();
            refusals = Math.clamp((long) refusals + times, 0, Integer.MAX_VALUE);
            add(penaltySoFar() - before);
        }
    }

    /** The first {@code permits} refusals are free, and all the others together take one period's worth at most. */
    private long penaltySoFar() {
        return (long) Math.min(
                (double) Math.max(0, refusals - limit.permits()) * limit.penalty(), (double) limit.permits());
    }

    private void empty() {
        used = 0;
        windowLeft = 0;
        refusals = 0;
    }
}
