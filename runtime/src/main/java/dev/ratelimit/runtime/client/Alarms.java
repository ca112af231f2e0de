package dev.ratelimit.runtime.client;

import dev.ratelimit.runtime.time.Clock;
import io.vertx.core.Vertx;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.concurrent.TimeUnit;

/** Runs tasks at readings of the limiter's clock, which an application's tests may stop and move. */
record Alarms(Vertx vertx, Clock clock) {
    private static final long FROZEN_POLL_MILLIS = 5;
    private static final long LONGEST_SLEEP_MILLIS = 250;

    /** Never runs the task on the calling thread. */
    void at(long micros, Runnable task) {
        long millis = Math.ceilDiv(micros - clock.micros(), 1000);
        vertx.setTimer(Math.clamp(millis, 1, clock.isFrozen() ? FROZEN_POLL_MILLIS : LONGEST_SLEEP_MILLIS), _ -> {
            if (clock.micros() >= micros) {
                task.run();
            } else {
                at(micros, task);
            }
        });
    }

    long in(Duration wait) {
        return clock.micros() + TimeUnit.MICROSECONDS.convert(wait);
    }

    Instant now() {
        return Instant.EPOCH.plus(clock.toEpochMicros(clock.micros()), ChronoUnit.MICROS);
    }
}
