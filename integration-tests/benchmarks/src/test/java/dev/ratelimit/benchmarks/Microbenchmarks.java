package dev.ratelimit.benchmarks;

import java.util.Collections;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import org.openjdk.jmh.results.IterationResult;
import org.openjdk.jmh.results.RunResult;
import org.openjdk.jmh.runner.Runner;
import org.openjdk.jmh.runner.RunnerException;
import org.openjdk.jmh.runner.options.ChainedOptionsBuilder;
import org.openjdk.jmh.runner.options.OptionsBuilder;
import org.openjdk.jmh.runner.options.TimeValue;
import org.openjdk.jmh.runner.options.VerboseMode;

/** Runs the JMH benchmarks in turns, each subject in a JVM of its own. */
final class Microbenchmarks {
    private Microbenchmarks() {}

    static void local() {
        Table table = new Table("ns for a decision");
        for (int turn = 0; turn < Table.TURNS; turn++) {
            for (int threads : List.of(1, 2)) {
                for (int keys : List.of(1, 10_000, 1_000_000)) {
                    String row = String.format(Locale.ROOT, "keys: %,d, threads: %d", keys, threads);
                    if (Table.wanted(row)) {
                        Map<String, Double> nanos = new LinkedHashMap<>();
                        LocalLimiters.NAMES.forEach(name -> nanos.put(name, nanos(name, keys, threads)));
                        nanos.forEach((name, score) -> table.add(row, name, score));
                        double ours = nanos.remove(Table.OURS);
                        table.add(row, "× best peer", Collections.min(nanos.values()) / ours);
                        table.add(row, LocalLimiters.NO_EXPIRY, nanos(LocalLimiters.NO_EXPIRY, keys, threads));
                    }
                }
            }
        }
        table.print();
    }

    private static double nanos(String name, int keys, int threads) {
        return run(options(LocalDecisions.class, name, 2)
                        .param("keys", "" + keys)
                        .threads(threads))
                .getPrimaryResult()
                .getScore();
    }

    static void features() {
        Table table = new Table("Operation");
        for (int turn = 0; turn < Table.TURNS; turn++) {
            for (String name :
                    LocalFeatures.NAMES.stream().filter(Table::wanted).toList()) {
                var times = run(options(LocalFeatures.class, name, 1))
                        .getPrimaryResult()
                        .getStatistics();
                table.add(name, "mean ns", times.getMean());
                table.add(name, "p99 ns", times.getPercentile(99));
            }
        }
        table.print();
    }

    static void redis() {
        Table table = new Table("Decisions a second");
        Table latencies = new Table("p99 in µs");
        int kinds = RedisDecisions.WORK.size();
        for (int turn = 0; turn < Table.TURNS; turn++) {
            Map<String, List<IterationResult>> results = new LinkedHashMap<>();
            for (String name : RedisLimiters.NAMES) {
                RunResult result =
                        run(options(RedisDecisions.class, name, 5 * kinds).measurementIterations(kinds));
                results.put(name, List.copyOf(result.getAggregatedResult().getIterationResults()));
            }
            for (int kind = 0; kind < kinds; kind++) {
                compareOnRedis(kind, results, table, latencies);
            }
        }
        table.print();
        latencies.print();
    }

    private static void compareOnRedis(
            int kind, Map<String, List<IterationResult>> results, Table table, Table latencies) {
        String row = RedisDecisions.WORK.get(kind).name();
        Map<String, Double> rates = new HashMap<>();
        results.forEach((name, iterations) -> {
            rates.put(name, iterations.get(kind).getPrimaryResult().getScore());
            table.add(row, name, rates.get(name));
            latencies.add(
                    row,
                    name,
                    iterations.get(kind).getSecondaryResults().get("p99").getScore() / 1000);
        });
        double ours = rates.remove(Table.OURS);
        double script = rates.remove(RedisLimiters.SCRIPT);
        table.add(row, "× best library", ours / Collections.max(rates.values()));
        table.add(row, "× script", ours / script);
    }

    private static ChainedOptionsBuilder options(Class<?> benchmark, String subject, int warmUpSeconds) {
        return new OptionsBuilder()
                .include(benchmark.getName())
                .param("subject", subject)
                .forks(1)
                .warmupIterations(warmUpSeconds)
                .warmupTime(TimeValue.seconds(1))
                .measurementIterations(1)
                .measurementTime(TimeValue.seconds(2))
                .shouldFailOnError(true)
                .verbosity(VerboseMode.SILENT);
    }

    private static RunResult run(ChainedOptionsBuilder options) {
        try {
            return new Runner(options.build()).runSingle();
        } catch (RunnerException e) {
            throw new IllegalStateException(e);
        }
    }
}
