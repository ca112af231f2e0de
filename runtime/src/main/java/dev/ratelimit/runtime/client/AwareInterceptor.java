package dev.ratelimit.runtime.client;

import dev.ratelimit.client.RateLimitAware;
import io.quarkus.runtime.BlockingOperationNotAllowedException;
import io.smallrye.mutiny.Multi;
import io.smallrye.mutiny.Uni;
import io.smallrye.mutiny.subscription.Cancellable;
import io.smallrye.mutiny.unchecked.Unchecked;
import io.vertx.core.Context;
import jakarta.annotation.Priority;
import jakarta.interceptor.AroundInvoke;
import jakarta.interceptor.Interceptor;
import jakarta.interceptor.InvocationContext;
import jakarta.ws.rs.ProcessingException;
import java.lang.reflect.Method;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Flow;
import org.jspecify.annotations.Nullable;

/** Drives a call through its attempts, in the style of the method's return type. */
@Interceptor
@RateLimitAware
// Inside Fault Tolerance, so that a timeout or a circuit breaker sees one call.
@Priority(Interceptor.Priority.PLATFORM_AFTER + 100)
class AwareInterceptor {
    private final AwareClients clients;
    private final Map<Method, Optional<AwareMethod>> methods = new ConcurrentHashMap<>();

    AwareInterceptor(AwareClients clients) {
        this.clients = clients;
    }

    @AroundInvoke
    @SuppressWarnings("FutureReturnValueIgnored") // it is returned, as an Object
    @Nullable
    Object intercept(InvocationContext invocation) throws Exception {
        AwareMethod method =
                methods.computeIfAbsent(invocation.getMethod(), clients::find).orElse(null);
        if (method == null) {
            return invocation.proceed();
        }
        Class<?> type = invocation.getMethod().getReturnType();
        if (type == Uni.class) {
            Uni<?> request = (Uni<?>) invocation.proceed();
            return Uni.createFrom().deferred(() -> reactive(new AwareCall(method), request));
        }
        if (type == CompletionStage.class || type == CompletableFuture.class) {
            Uni<?> request = Uni.createFrom()
                    .completionStage(Unchecked.supplier(() -> (CompletionStage<?>) invocation.proceed()));
            return reactive(new AwareCall(method), request).subscribeAsCompletionStage();
        }
        if (type == Multi.class) {
            Multi<?> stream = (Multi<?>) invocation.proceed();
            return Multi.createFrom().deferred(() -> streaming(new AwareCall(method), stream));
        }
        return blocking(new AwareCall(method), invocation);
    }

    private static @Nullable Object blocking(AwareCall call, InvocationContext invocation) throws Exception {
        if (Context.isOnEventLoopThread()) {
            throw new BlockingOperationNotAllowedException(
                    "A blocking REST client method was called on an event loop; return a Uni");
        }
        while (true) {
            awaitTurn(call);
            try {
                Object result = call.start(invocation::proceed);
                if (!call.retries(result)) {
                    return result;
                }
            } catch (Exception failure) {
                if (!call.retries(null)) {
                    throw call.explain(failure);
                }
            }
        }
    }

    private static void awaitTurn(AwareCall call) {
        CompletableFuture<Void> turn = call.turn().subscribeAsCompletionStage();
        try {
            turn.get();
        } catch (InterruptedException e) {
            turn.cancel(false);
            Thread.currentThread().interrupt();
            throw new ProcessingException("A call of a REST client was interrupted while it waited for its turn", e);
        } catch (ExecutionException e) {
            throw e.getCause() instanceof RuntimeException reason ? reason : new ProcessingException(e);
        }
    }

    private static Uni<Object> reactive(AwareCall call, Uni<?> request) {
        Uni<Object> attempt = Uni.createFrom().emitter(emitter -> {
            Cancellable sent =
                    call.start(() -> request.subscribe().with(emitter.context(), emitter::complete, emitter::fail));
            emitter.onTermination(sent::cancel);
        });
        return call.turn()
                .chain(() -> attempt.onItemOrFailure().transformToUni((result, failure) -> {
                    if (call.retries(result)) {
                        return reactive(call, request);
                    }
                    return failure == null
                            ? Uni.createFrom().item(result)
                            : Uni.createFrom().failure(failure instanceof Exception e ? call.explain(e) : failure);
                }));
    }

    /** A stream waits for its turn and can pause the client, but is never sent again. */
    private static <T> Multi<T> streaming(AwareCall call, Multi<T> stream) {
        Flow.Publisher<T> attempt =
                subscriber -> call.start(() -> stream.subscribe().withSubscriber(subscriber));
        return call.turn().onItem().transformToMulti(_ -> attempt);
    }
}
