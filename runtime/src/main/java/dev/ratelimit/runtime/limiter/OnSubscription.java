package dev.ratelimit.runtime.limiter;

import io.smallrye.mutiny.operators.AbstractUni;
import io.smallrye.mutiny.subscription.UniSubscriber;
import io.vertx.core.Context;
import io.vertx.core.Vertx;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Starts a task for each subscriber, and answers on the subscriber's Vert.x context. Unlike Mutiny's own operators it
 * hands back a result that came after cancellation, so that a slot in it can be released.
 */
final class OnSubscription<T> extends AbstractUni<T> {
    private final Supplier<CompletableFuture<T>> task;
    private final Consumer<T> discard;

    OnSubscription(Supplier<CompletableFuture<T>> task, Consumer<T> discard) {
        this.task = task;
        this.discard = discard;
    }

    @Override
    public void subscribe(UniSubscriber<? super T> subscriber) {
        AtomicBoolean cancelled = new AtomicBoolean();
        subscriber.onSubscribe(() -> cancelled.set(true));
        CompletableFuture<T> result;
        try {
            result = task.get();
        } catch (RuntimeException e) {
            subscriber.onFailure(e);
            return;
        }
        Context context = result.isDone() ? null : Vertx.currentContext();
        var _ = result.whenComplete((item, failure) -> {
            if (context == null) {
                deliver(subscriber, cancelled, item, failure);
            } else {
                context.runOnContext(_ -> deliver(subscriber, cancelled, item, failure));
            }
        });
    }

    private void deliver(
            UniSubscriber<? super T> subscriber, AtomicBoolean cancelled, T item, @Nullable Throwable failure) {
        if (failure != null) {
            subscriber.onFailure(failure);
        } else if (cancelled.get()) {
            discard.accept(item);
        } else {
            subscriber.onItem(item);
        }
    }
}
