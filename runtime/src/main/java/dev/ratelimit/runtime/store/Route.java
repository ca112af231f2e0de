package dev.ratelimit.runtime.store;

import dev.ratelimit.store.BucketStore;
import java.util.List;
import java.util.concurrent.CompletableFuture;

/** The way to a store. Unlike a store it does not fail, and it takes keys of any partition. */
public interface Route {
    /** Returns {@link BucketStore#DONE} if the group was answered on this thread. */
    CompletableFuture<Void> apply(List<? extends RoutedOperation> group);

    /** Sends an operation whose answer nobody waits for. */
    default void send(RoutedOperation operation) {
        var _ = apply(List.of(operation));
    }
}
