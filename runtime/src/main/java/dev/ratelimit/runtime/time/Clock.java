package dev.ratelimit.runtime.time;

import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.concurrent.TimeUnit;

/** Time in microseconds that never steps back, and that tests can stop and move. */
public final class Clock {
    private static final long RUNNING = -1;

    private long offset = -System.nanoTime() / 1000;
    private volatile long frozenAt = RUNNING;
    private long skipped;
    private volatile long epochOfZero;

    public Clock() {
        followWallClock();
    }

    public long micros() {
        // The volatile read also publishes `offset`.
        long frozen = frozenAt;
        return frozen == RUNNING ? System.nanoTime() / 1000 + offset : frozen;
    }

    /** The Unix time of a reading. It is only for showing: a step of the wall clock moves no permit. */
    public long toEpochMicros(long micros) {
        return micros + epochOfZero;
    }

    /** Takes over any step of the wall clock. */
    public synchronized void followWallClock() {
        if (frozenAt == RUNNING) {
            epochOfZero = ChronoUnit.MICROS.between(Instant.EPOCH, Instant.now()) + skipped - micros();
        }
    }

    public boolean isFrozen() {
        return frozenAt != RUNNING;
    }

    public synchronized void freeze() {
        frozenAt = micros();
    }

    public synchronized void advance(Duration duration) {
        if (duration.isNegative()) {
            throw new IllegalArgumentException("Time moves forward only, not by " + duration);
        }
        long step = TimeUnit.MICROSECONDS.convert(duration);
        skipped += step;
        offset += step;
        frozenAt = isFrozen() ? frozenAt + step : RUNNING;
    }

    /** Runs on from the present reading, and shows the real date again. */
    public synchronized void resume() {
        offset = micros() - System.nanoTime() / 1000;
        skipped = 0;
        frozenAt = RUNNING;
        followWallClock();
    }
}
