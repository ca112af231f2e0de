package dev.ratelimit.store;

import java.util.List;
import java.util.concurrent.CompletableFuture;

/**
 * Keeps buckets, slots and usage. Annotate a bean with {@code @Identifier("name")} or {@code @Named("name")}, set
 * {@code store=name}, and test it by extending {@code BucketStoreContract}.
 */
public interface BucketStore {
    /** What a store returns when it has answered on the calling thread. */
    CompletableFuture<Void> DONE = CompletableFuture.allOf();

    /**
     * Carries out a group atomically and answers each operation. Its keys are distinct. If an operation that is not a
     * {@linkplain Operation#shadow shadow} does not fit, nothing is taken for any of them. Groups on one key take
     * effect in the order of the calls, since nobody waits for a release or a refund.
     *
     * <p>This is called on event loops, so it must not block. The result must complete within a bounded time. If it
     * fails, {@code on-store-failure} decides, and the group is never sent again.
     */
    CompletableFuture<Void> apply(List<? extends Operation> group);

    /** Drops everything, for an application's tests. */
    CompletableFuture<Void> clear();

    /** Whether all instances of the application see the same buckets. */
    boolean shared();

    /** Whether the store believes that it can answer for every key. Health checks show it. */
    default boolean available() {
        return true;
    }

    /** A group holds keys of one partition only. A request that spans several is charged in turn. */
    default int partition(BucketKey key) {
        return 0;
    }
}
