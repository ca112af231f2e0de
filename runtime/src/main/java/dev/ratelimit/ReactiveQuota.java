package dev.ratelimit;

import io.smallrye.mutiny.Uni;
import java.util.List;

/** {@link Quota} without blocking. Each operation runs on subscription, and answers on the subscriber's context. */
public interface ReactiveQuota {
    default Uni<Decision> acquire() {
        return acquire(1);
    }

    Uni<Decision> acquire(long cost);

    Uni<Decision> peek();

    Uni<Decision> charge(long cost);

    Uni<Decision> refund(long cost);

    Uni<Void> reset();

    /** A slot that is granted after the subscriber has cancelled is released. */
    Uni<Decision> takeSlot();

    Uni<List<Usage>> usage();
}
