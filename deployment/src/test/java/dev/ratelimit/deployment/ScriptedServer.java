package dev.ratelimit.deployment;

import static java.util.Objects.requireNonNullElse;

import dev.ratelimit.runtime.limiter.Engine;
import io.vertx.ext.web.Router;
import jakarta.enterprise.event.Observes;
import jakarta.inject.Inject;
import jakarta.inject.Singleton;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.IntStream;

/** Answers each request with the next line of a script, such as {@code 429 Retry-After:12}, and then with 200. */
@Singleton
public class ScriptedServer {
    /** A request, with its time on the limiter's clock. */
    record Arrival(String query, String idempotencyKey, long millis) {}

    private final Queue<String> script = new ConcurrentLinkedQueue<>();
    final List<Arrival> arrivals = new CopyOnWriteArrayList<>();

    @Inject
    Engine engine;

    void answer(String... lines) {
        script.clear();
        arrivals.clear();
        script.addAll(List.of(lines));
    }

    /** The milliseconds between one arrival and the next. */
    List<Long> gaps() {
        return IntStream.range(1, arrivals.size())
                .mapToObj(i -> arrivals.get(i).millis() - arrivals.get(i - 1).millis())
                .toList();
    }

    void route(@Observes Router router) {
        router.route("/scripted")
                .handler(routing -> routing.request().resume().body().onSuccess(_ -> {
                    arrivals.add(new Arrival(
                            routing.request().query(),
                            routing.request().getHeader("Idempotency-Key"),
                            engine.clock().micros() / 1000));
                    String line = requireNonNullElse(script.poll(), "200");
                    if (line.contains(":")) {
                        routing.response()
                                .putHeader(line.substring(4, line.indexOf(':')), line.substring(line.indexOf(':') + 1));
                    }
                    routing.response()
                            .setStatusCode(Integer.parseInt(line.substring(0, 3)))
                            .putHeader("Content-Type", "text/plain")
                            .end("ok");
                }));
    }
}
