package dev.ratelimit.runtime.store.redis;

import dev.ratelimit.store.BucketKey;
import dev.ratelimit.store.BucketStore;
import dev.ratelimit.store.Operation;
import io.vertx.core.Future;
import io.vertx.core.Vertx;
import io.vertx.core.impl.NoStackTraceThrowable;
import io.vertx.core.impl.VertxInternal;
import io.vertx.redis.client.Command;
import io.vertx.redis.client.RedisClientType;
import io.vertx.redis.client.RedisOptions;
import io.vertx.redis.client.Request;
import io.vertx.redis.client.Response;
import io.vertx.redis.client.impl.RedisURI;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Supplier;

/**
 * Decides inside Redis. Any thread may call it: calls cross to one event loop, which keeps them in order (a release
 * before the next take) and lets all of them share round trips.
 */
public final class RedisStore implements BucketStore, AutoCloseable {
    /** The most groups that may wait for Redis. Further ones fail. */
    public static final int MAX_WAITING = 50_000;

    private static final long START_AND_STOP_SECONDS = 3;

    private final RedisSetup setup;
    private final KeyLayout layout;
    private final boolean clustered;
    private final Topology topology;
    private final Lane[] lanes;
    private final Queue<Call> arrivals = new ConcurrentLinkedQueue<>();
    private final AtomicBoolean drainScheduled = new AtomicBoolean();
    private final AtomicInteger waiting = new AtomicInteger();
    private final Throwable overflow = new NoStackTraceThrowable(MAX_WAITING + " decisions are waiting for Redis");

    /** Blocks for the first attempt to connect, so that the first requests are exact, but does not need it to work. */
    public RedisStore(Vertx vertx, RedisOptions options, String keyPrefix, Duration timeout) {
        this(vertx, options, keyPrefix, timeout, Script.load());
    }

    RedisStore(Vertx vertx, RedisOptions options, String keyPrefix, Duration timeout, Script script) {
        setup = new RedisSetup(((VertxInternal) vertx).createEventLoopContext(), options, script, timeout);
        layout = new KeyLayout(keyPrefix);
        clustered = options.getType() == RedisClientType.CLUSTER;
        topology =
                CompletableFuture.supplyAsync(this::openTopology, this::onLoop).join();
        lanes = new Lane[clustered ? KeyLayout.STRIPES : 1];
        Arrays.setAll(lanes, partition -> new Lane(partition, topology, setup, waiting));
        awaitBriefly(submit(topology::started));
    }

    private Topology openTopology() {
        if (clustered) {
            return new ClusterTopology(setup, layout);
        }
        RedisOptions options = setup.options();
        String name = options.getType() == RedisClientType.SENTINEL
                ? "master '" + options.getMasterName() + "'"
                : new RedisURI(options.getEndpoint()).socketAddress().toString();
        return new SingleTopology(new Node(name, setup, options));
    }

    @Override
    public CompletableFuture<Void> apply(List<? extends Operation> group) {
        Call call = new Call(group, layout, partition(group.get(0).key()));
        if (waiting.incrementAndGet() > MAX_WAITING) {
            waiting.decrementAndGet();
            return CompletableFuture.failedFuture(overflow);
        }
        arrivals.add(call);
        if (!drainScheduled.get() && drainScheduled.compareAndSet(false, true)) {
            onLoop(this::drain);
        }
        return call.done;
    }

    private void drain() {
        drainScheduled.set(false);
        for (Call call = arrivals.poll(); call != null; call = arrivals.poll()) {
            lanes[call.partition].add(call);
        }
        for (Lane lane : lanes) {
            lane.flushSoon();
        }
    }

    @Override
    public int partition(BucketKey key) {
        return clustered ? KeyLayout.stripeOf(key) : 0;
    }

    @Override
    public boolean shared() {
        return true;
    }

    @Override
    public boolean available() {
        return topology.masters().stream().allMatch(Node::isServing);
    }

    @Override
    public CompletableFuture<Void> clear() {
        return submit(() -> Future.all(
                topology.masters().stream().map(node -> clearFrom(node, "0")).toList()));
    }

    private Future<Void> clearFrom(Node node, String cursor) {
        return node.send(Request.cmd(Command.SCAN, cursor, "MATCH", layout.pattern(), "COUNT", 500))
                .compose(page -> {
                    List<Future<Response>> deleted = page.get(1).stream()
                            .map(key -> node.send(Request.cmd(Command.DEL).arg(key.toBytes())))
                            .toList();
                    String next = page.get(0).toString();
                    return Future.all(deleted)
                            .compose(_ -> next.equals("0") ? Future.succeededFuture() : clearFrom(node, next));
                });
    }

    /** Gives the calls under way, such as the last releases, a moment to finish. */
    @Override
    public void close() {
        awaitBriefly(submit(this::idle));
        awaitBriefly(submit(() -> {
            topology.close();
            return Future.succeededFuture();
        }));
    }

    private Future<Void> idle() {
        if (waiting.get() == 0) {
            return Future.succeededFuture();
        }
        return setup.context().owner().timer(5).compose(_ -> idle());
    }

    private CompletableFuture<Void> submit(Supplier<Future<?>> task) {
        return CompletableFuture.supplyAsync(task, this::onLoop)
                .thenCompose(future -> future.<Void>mapEmpty().toCompletionStage());
    }

    private static void awaitBriefly(CompletableFuture<Void> task) {
        task.completeOnTimeout(null, START_AND_STOP_SECONDS, TimeUnit.SECONDS)
                .handle((_, _) -> true)
                .join();
    }

    private void onLoop(Runnable task) {
        setup.context().runOnContext(_ -> task.run());
    }
}
