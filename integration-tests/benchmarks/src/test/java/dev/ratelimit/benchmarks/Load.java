package dev.ratelimit.benchmarks;

import dev.ratelimit.testing.Service;
import dev.ratelimit.testing.Shell;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** What wrk sends: requests that it takes in turn, each a path and a header. */
record Load(String name, Path requests, boolean refused) {
    private static final int IN_FLIGHT = 64;

    record Result(long requests, double perSecond, double p99Micros) {}

    /** In the path and header, {@code {key}} and {@code {address}} differ for each of the callers. */
    static Load of(String name, int callers, String path, String header) {
        String[] keys = Keys.of(callers);
        try {
            Path file = Files.createTempFile(Path.of("target"), "requests", ".tsv");
            Files.write(
                    file,
                    IntStream.range(0, callers)
                            .mapToObj(i -> (path + "\t" + header)
                                    .replace("{key}", keys[i])
                                    .replace("{address}", "198.18." + i / 256 + "." + i % 256))
                            .toList());
            return new Load(name, file, false);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    static Load of(String name, String path) {
        return of(name, Http.CALLER_COUNT, path, Http.API_KEY);
    }

    static Load refusals(String name, String path) {
        return new Load(name, of(name, 1, path, Http.API_KEY).requests, true);
    }

    Result run(Service service, int seconds) {
        String output = Shell.run(List.of(
                "wrk",
                "-t1",
                "-c" + IN_FLIGHT,
                "-d" + seconds,
                "-s",
                "src/test/resources/requests.lua",
                service.url(),
                "--",
                requests.toString()));
        long[] figures = Stream.of(output.substring(output.indexOf("RESULT ") + "RESULT ".length())
                        .split(" ", -1))
                .mapToLong(Long::parseLong)
                .toArray();
        // The first request of a key is admitted.
        if (figures[4] > 0 || (refused ? figures[3] < figures[0] - 1 : figures[3] > 0)) {
            throw new IllegalStateException(name + " got other answers than it should:\n" + output);
        }
        return new Result(figures[0], figures[0] * 1e6 / figures[1], (double) figures[2]);
    }
}
