package dev.ratelimit.store;

import dev.ratelimit.Usage;
import java.util.List;

/** One question to a store, and room for its answer, so that deciding allocates nothing. */
public class Operation {
    /** What is asked. */
    public enum Kind {
        /** Take {@code amount} permits if they are there. */
        ACQUIRE,
        /** Refuse as {@link #ACQUIRE} would, penalty included, but take nothing on admission. */
        CHECK,
        /** Say whether {@code amount} permits are there, and change nothing. */
        PEEK,
        /** Add a signed {@code amount} to what is used. It is never refused. */
        ADJUST,
        /** Forget the bucket. */
        RESET,
        /** Add the lease if a slot is free. */
        TAKE_SLOT,
        /** Say whether a slot is free. */
        PEEK_SLOT,
        /** Extend the lease, adding it again if the store has lost it. */
        RENEW_SLOT,
        /** Remove the lease if it is there. */
        RELEASE_SLOT,
        /** Add the one entry of {@code usage} to that minute's counts. */
        ADD_USAGE,
        /** Answer with the last 60 minutes that have counts, oldest first. */
        READ_USAGE;

        public boolean canRefuse() {
            return this == ACQUIRE || this == CHECK || this == PEEK || this == TAKE_SLOT || this == PEEK_SLOT;
        }

        public boolean onSlots() {
            return this == TAKE_SLOT || this == PEEK_SLOT || this == RENEW_SLOT || this == RELEASE_SLOT;
        }

        public boolean onUsage() {
            return this == ADD_USAGE || this == READ_USAGE;
        }
    }

    private Kind kind;
    private final BucketKey key;

    /** A limit, a lease or a list of usage, by kind. */
    private Object terms;

    private final long amount;
    private final boolean shadow;
    private int earlierRefusals;

    private double used;
    private long waitMicros;
    private int refusals;
    private long epochMicros;

    /** An operation on a rate. */
    public Operation(Kind kind, BucketKey key, Limit limit, long amount, boolean shadow) {
        this(kind, key, (Object) limit, amount, shadow);
    }

    /** An operation on slots. */
    public Operation(Kind kind, BucketKey key, Lease lease, boolean shadow) {
        this(kind, key, lease, 1, shadow);
    }

    /** An operation on usage. */
    public Operation(Kind kind, BucketKey key, List<Usage> usage) {
        this(kind, key, usage, 0, false);
    }

    protected Operation(Kind kind, BucketKey key, Object terms, long amount, boolean shadow) {
        this.kind = kind;
        this.key = key;
        this.terms = terms;
        this.amount = amount;
        this.shadow = shadow;
    }

    public final Kind kind() {
        return kind;
    }

    public final BucketKey key() {
        return key;
    }

    public final Limit bucketLimit() {
        return (Limit) terms;
    }

    public final Lease lease() {
        return (Lease) terms;
    }

    @SuppressWarnings("unchecked")
    public final List<Usage> usage() {
        return (List<Usage>) terms;
    }

    public final long amount() {
        return amount;
    }

    /** Whether the rest of the group goes ahead even if this does not fit. */
    public final boolean shadow() {
        return shadow;
    }

    /** Refusals that were given without asking the store. Their penalty is due before this operation. */
    public final int earlierRefusals() {
        return earlierRefusals;
    }

    public final void carry(int earlierRefusals) {
        this.earlierRefusals = earlierRefusals;
    }

    /** Makes this take nothing, because the request is refused already. */
    public final void withhold() {
        kind = kind.onSlots() ? Kind.PEEK_SLOT : Kind.PEEK;
    }

    /**
     * Answers an operation on a rate or on slots. {@link Bucket#conclude} calls it for a rate.
     *
     * @param used the units used or the slots held, afterwards
     * @param waitMicros zero if it fits; else the time until it would, or 1 for a slot
     * @param refusals the refusals since the last admission, under a penalty
     * @param epochMicros the store's time
     */
    public final void answer(double used, long waitMicros, int refusals, long epochMicros) {
        this.used = used;
        this.waitMicros = waitMicros;
        this.refusals = refusals;
        this.epochMicros = epochMicros;
    }

    /** Answers {@link Kind#READ_USAGE}. */
    public final void answer(List<Usage> usage) {
        this.terms = usage;
    }

    public final boolean fits() {
        return waitMicros == 0;
    }

    /** Whether this keeps its group from being admitted. */
    public final boolean refuses() {
        return waitMicros != 0 && !shadow;
    }

    public final double used() {
        return used;
    }

    public final long waitMicros() {
        return waitMicros;
    }

    public final int refusals() {
        return refusals;
    }

    public final long epochMicros() {
        return epochMicros;
    }
}
