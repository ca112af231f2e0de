package dev.ratelimit.sample;

import static org.assertj.core.api.Assertions.assertThat;

import dev.ratelimit.testing.Service;
import java.net.http.HttpRequest;
import java.util.Map;
import java.util.function.IntFunction;
import java.util.stream.Collectors;
import java.util.stream.Gatherers;
import java.util.stream.IntStream;

/** Many calls in parallel, and how they ended. */
record Flood(Map<Integer, Long> statuses, double seconds) {
    static Flood of(int calls, int parallel, IntFunction<HttpRequest.Builder> request) {
        long start = System.nanoTime();
        Map<Integer, Long> statuses = IntStream.range(0, calls)
                .boxed()
                .gather(Gatherers.mapConcurrent(
                        parallel, i -> Service.send(request.apply(i)).statusCode()))
                .collect(Collectors.groupingBy(status -> status, Collectors.counting()));
        return new Flood(statuses, (System.nanoTime() - start) / 1e9);
    }

    long count(int status) {
        return statuses.getOrDefault(status, 0L);
    }

    /** Admissions are the burst, and at most what drained while the calls were made. */
    void assertAdmitted(long burst, long perMinute) {
        assertThat(statuses.keySet()).isSubsetOf(200, 429);
        assertThat(count(200)).isBetween(burst, burst + (long) (seconds * perMinute / 60));
    }
}
