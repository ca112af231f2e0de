package dev.ratelimit.benchmarks;

import dev.ratelimit.testing.RedisServer;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.ThreadLocalRandom;
import java.util.function.Function;
import org.HdrHistogram.Recorder;
import org.openjdk.jmh.annotations.AuxCounters;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.BenchmarkMode;
import org.openjdk.jmh.annotations.OperationsPerInvocation;
import org.openjdk.jmh.annotations.Param;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.Setup;
import org.openjdk.jmh.annotations.State;
import org.openjdk.jmh.annotations.TearDown;

/**
 * Admitted decisions on Redis. Each answer starts the next call, so a fixed number are in flight. The iterations take
 * the kinds of work in turn, because a client needs a long warm-up when it keeps every core busy.
 */
@State(Scope.Benchmark)
@BenchmarkMode(org.openjdk.jmh.annotations.Mode.Throughput)
public class RedisDecisions {
    private static final int CALLS = 2048;
    private static final int TIMED_ONE_IN = 8;
    private static final Recorder LATENCIES = new Recorder(2);

    @Param(Table.OURS)
    public String subject;

    record Work(String name, int keys, int inFlight) {}

    static final List<Work> WORK = List.of(
            new Work("10,000 keys", 10_000, 64), new Work("One hot key", 1, 64), new Work("One at a time", 10_000, 1));

    private int iterations;
    private int keys;
    private int inFlight;

    private final List<AutoCloseable> opened = new ArrayList<>();
    private String[] all;
    private Function<String, CompletionStage<?>> limiter;

    /** Hands JMH the latency of single calls, which it cannot see. */
    @State(Scope.Thread)
    @AuxCounters(AuxCounters.Type.EVENTS)
    public static class Latency {
        public double p99() {
            return (double) LATENCIES.getIntervalHistogram().getValueAtPercentile(99);
        }
    }

    @Setup
    public void connect() {
        RedisServer redis = RedisServer.started();
        opened.add(redis);
        all = Keys.of(10_000);
        limiter = RedisLimiters.named(subject, redis.url(), all, opened);
    }

    @Setup(org.openjdk.jmh.annotations.Level.Iteration)
    public void takeNextWork() {
        Work work = WORK.get(iterations++ % WORK.size());
        keys = work.keys();
        inFlight = work.inFlight();
    }

    @TearDown
    public void close() throws Exception {
        for (AutoCloseable resource : opened.reversed()) {
            resource.close();
        }
    }

    @Benchmark
    @OperationsPerInvocation(CALLS)
    public void decide(Latency latency) {
        CompletableFuture<?>[] chains = new CompletableFuture<?>[inFlight];
        for (int i = 0; i < inFlight; i++) {
            CompletableFuture<Void> chain = new CompletableFuture<>();
            call(CALLS / inFlight, chain);
            chains[i] = chain;
        }
        CompletableFuture.allOf(chains).join();
    }

    private void call(int left, CompletableFuture<Void> chain) {
        long start = left % TIMED_ONE_IN == 0 ? System.nanoTime() : 0;
        var _ = limiter.apply(all[ThreadLocalRandom.current().nextInt(keys)]).whenComplete((_, failure) -> {
            if (start != 0) {
                LATENCIES.recordValue(System.nanoTime() - start);
            }
            if (failure != null) {
                chain.completeExceptionally(failure);
            } else if (left == 1) {
                chain.complete(null);
            } else {
                call(left - 1, chain);
            }
        });
    }
}
