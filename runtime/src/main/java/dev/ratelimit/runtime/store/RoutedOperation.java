package dev.ratelimit.runtime.store;

import dev.ratelimit.store.BucketKey;
import dev.ratelimit.store.Operation;
import java.util.List;

/** An operation that knows what to do if its store fails, and remembers who answered it. */
public class RoutedOperation extends Operation {
    /** Who answered. */
    public enum Answerer {
        STORE,
        FALLBACK,
        /** Nothing was counted, and the answer is empty. */
        NOBODY,
        /** The store is down, and the policy denies. */
        DENIAL
    }

    private final OnFailure onFailure;
    private Answerer answerer = Answerer.STORE;

    public RoutedOperation(Kind kind, BucketKey key, Object terms, long amount, boolean shadow, OnFailure onFailure) {
        super(kind, key, terms, amount, shadow);
        this.onFailure = onFailure;
    }

    public final OnFailure onFailure() {
        return onFailure;
    }

    public final Answerer answerer() {
        return answerer;
    }

    public final void answeredBy(Answerer answerer) {
        this.answerer = answerer;
    }

    /** Whether the answer describes a real bucket. */
    public final boolean counted() {
        return answerer == Answerer.STORE || answerer == Answerer.FALLBACK;
    }

    /** Whether this took permits or a slot, given that its group was admitted. */
    public final boolean took() {
        return (kind() == Kind.ACQUIRE || kind() == Kind.TAKE_SLOT) && fits() && counted();
    }

    /** A later operation on the same bucket, bound for the store that answered this one. */
    public final RoutedOperation followUp(Kind kind, long amount) {
        // Only a new charge may fall back: the fallback never granted what a refund or a release would return.
        OnFailure failure = kind == Kind.ADJUST && amount > 0 ? onFailure : OnFailure.ALLOW;
        RoutedOperation next =
                new RoutedOperation(kind, key(), kind.onSlots() ? lease() : bucketLimit(), amount, false, failure);
        if (answerer == Answerer.FALLBACK) {
            next.answerer = answerer;
        }
        return next;
    }

    /** Makes the answer show an adjustment that was sent afterwards, without waiting for the store. */
    public final void show(long adjustment) {
        double units =
                kind().onSlots() ? adjustment : adjustment * bucketLimit().unit();
        answer(Math.max(0, used() + units), waitMicros(), refusals(), epochMicros());
    }

    public static boolean admitted(List<? extends Operation> group) {
        for (int i = 0; i < group.size(); i++) {
            if (group.get(i).refuses()) {
                return false;
            }
        }
        return true;
    }
}
