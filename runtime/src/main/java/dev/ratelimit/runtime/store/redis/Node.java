package dev.ratelimit.runtime.store.redis;

import io.vertx.core.Future;
import io.vertx.core.Promise;
import io.vertx.core.impl.NoStackTraceThrowable;
import io.vertx.core.tracing.TracingPolicy;
import io.vertx.redis.client.Redis;
import io.vertx.redis.client.RedisClientType;
import io.vertx.redis.client.RedisConnection;
import io.vertx.redis.client.RedisOptions;
import io.vertx.redis.client.Request;
import io.vertx.redis.client.Response;
import io.vertx.redis.client.impl.types.ErrorType;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.SequencedSet;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import org.jboss.logging.Logger;
import org.jspecify.annotations.Nullable;

/**
 * One held connection that mends itself. While it is known to be down, requests fail at once.
 *
 * <p>The deadline is on silence, not on each request, and it is counted in timer ticks, not read from a clock. So
 * neither a long queue nor a pause of this process looks like an outage.
 */
final class Node {
    private static final Logger LOG = Logger.getLogger(RedisStore.class);
    private static final int TICKS_PER_TIMEOUT = 10;
    private static final long RETRY_MILLIS = 200;
    private static final long MIN_CONNECT_MILLIS = 2_000;

    final String name;
    private final RedisSetup setup;
    private final RedisOptions options;
    private final Set<Promise<Response>> unanswered = new LinkedHashSet<>();
    private final SequencedSet<Runnable> followers = new LinkedHashSet<>();

    /** A client for each connection, because only closing a client really closes its socket. */
    private @Nullable Redis client;

    private Future<RedisConnection> connection = Future.failedFuture("not connected yet");
    private volatile @Nullable Throwable down;
    private volatile boolean rejecting;
    private int attempts;
    private int silentTicks;
    private boolean ticking;
    private boolean closed;

    Node(String name, RedisSetup setup, RedisOptions options) {
        this.name = name;
        this.setup = setup;
        this.options = new RedisOptions(options).setAutoFailover(false).setTracingPolicy(TracingPolicy.IGNORE);
        this.options.getNetClientOptions().setReconnectAttempts(0);
        connect();
    }

    /** May be called from any thread. */
    boolean isUp() {
        return down == null;
    }

    /** Whether it is up and ran the last batch, which one that is out of memory does not. Any thread may ask. */
    boolean isServing() {
        return isUp() && !rejecting;
    }

    void rejects(boolean lastBatch) {
        rejecting = lastBatch;
    }

    /** Completes when the present attempt to connect has ended. */
    Future<?> connected() {
        return connection;
    }

    /**
     * Runs a task now if no answer is due, and else with the next one. Whatever is sent while an answer is being read
     * leaves in one write, and writes are most of what a small batch costs.
     */
    void atNextChance(Runnable task) {
        if (unanswered.isEmpty()) {
            task.run();
        } else {
            followers.add(task);
        }
    }

    private void runFollowers() {
        while (!followers.isEmpty()) {
            followers.removeFirst().run();
        }
    }

    Future<Response> send(Request request) {
        Throwable known = down;
        if (known != null) {
            return Future.failedFuture(known);
        }
        Promise<Response> answer = Promise.promise();
        if (unanswered.isEmpty()) {
            silentTicks = 0;
        }
        unanswered.add(answer);
        watch();
        Redis used = client;
        Promise<Response> raw = Promise.promise();
        connection.onComplete(open -> open.send(request).onComplete(raw), raw::fail);
        raw.future().onComplete(result -> {
            if (!unanswered.remove(answer)) {
                return;
            }
            silentTicks = 0;
            if (result.cause() instanceof ErrorType error && error.is("READONLY") && isCurrent(used)) {
                // A failover has made this node a replica.
                fail(error);
            }
            runFollowers();
            answer.handle(result);
        });
        return answer.future();
    }

    private void connect() {
        if (closed) {
            return;
        }
        // The client asks the first sentinel and waits for ever, so each attempt starts with another.
        List<String> endpoints = new ArrayList<>(options.getEndpoints());
        Collections.rotate(endpoints, -attempts++);
        Redis attempt = Redis.createClient(setup.context().owner(), new RedisOptions(options).setEndpoints(endpoints));
        client = attempt;
        connection = attempt.connect()
                .compose(open -> probe(open, attempt))
                .timeout(Math.max(MIN_CONNECT_MILLIS, 4 * setup.timeout().toMillis()), TimeUnit.MILLISECONDS);
        connection.onComplete(result -> {
            if (!isCurrent(attempt)) {
                return;
            }
            if (result.failed()) {
                fail(result.cause());
            } else if (down != null) {
                down = null;
                rejecting = false;
                LOG.infof("Redis %s answers again, and decides the rate limits", name);
            }
        });
    }

    /** An empty batch loads the script, and shows that this node would run it. */
    private Future<RedisConnection> probe(RedisConnection open, Redis attempt) {
        open.exceptionHandler(_ -> lost(attempt)).endHandler(_ -> lost(attempt));
        Future<?> answer =
                open.send(new Batch(List.of()).appendTo(setup.script().byText()));
        if (down != null) {
            // A node that is still too slow would only make requests wait again.
            answer = answer.timeout(setup.timeout().toMillis(), TimeUnit.MILLISECONDS);
        }
        return answer.transform(result -> result.succeeded() || isClusterReplica(result.cause())
                ? Future.succeededFuture(open)
                : Future.failedFuture(result.cause()));
    }

    /** It runs no script, but it knows the map, and redirects. */
    private boolean isClusterReplica(Throwable refusal) {
        return setup.options().getType() == RedisClientType.CLUSTER
                && refusal instanceof ErrorType error
                && error.is("READONLY");
    }

    /** An idle connection is often closed by the far side, which is no outage unless the next one fails too. */
    private void lost(Redis attempt) {
        if (isCurrent(attempt) && connection.succeeded()) {
            disconnect();
            connect();
        }
    }

    private void watch() {
        if (!ticking) {
            ticking = true;
            setup.after(Math.ceilDiv(setup.timeout().toMillis(), TICKS_PER_TIMEOUT), this::tick);
        }
    }

    private void tick() {
        ticking = false;
        if (unanswered.isEmpty()) {
            return;
        }
        if (++silentTicks < TICKS_PER_TIMEOUT) {
            watch();
        } else {
            fail(new NoStackTraceThrowable("no answer for " + setup.timeout().toMillis() + " ms"));
        }
    }

    private void fail(Throwable cause) {
        Throwable reason = new NoStackTraceThrowable("Redis " + name + " is unavailable: " + cause.getMessage());
        if (down == null && !closed) {
            LOG.warn(reason.getMessage());
        }
        down = reason;
        List<Promise<Response>> abandoned = List.copyOf(unanswered);
        unanswered.clear();
        disconnect();
        abandoned.forEach(answer -> answer.fail(reason));
        runFollowers();
        if (!closed) {
            setup.after(RETRY_MILLIS, this::connect);
        }
    }

    @SuppressWarnings("ReferenceEquality")
    private boolean isCurrent(@Nullable Redis attempt) {
        return attempt != null && attempt == client;
    }

    private void disconnect() {
        Redis old = client;
        client = null;
        if (old != null) {
            old.close();
        }
    }

    void close() {
        closed = true;
        fail(new NoStackTraceThrowable("the connection was closed"));
    }
}
