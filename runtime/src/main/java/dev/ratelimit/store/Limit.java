package dev.ratelimit.store;

import java.math.BigInteger;
import java.time.Duration;
import java.time.temporal.ChronoUnit;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * A rate with its burst, in the scale that {@link Bucket} calculates in.
 *
 * <p>A permit is {@link #unit} units, and {@link #drain} units leave a bucket each microsecond. Both are whole numbers,
 * so doubles hold every amount exactly, in Java and in Lua. Only when a full burst would need more than 51 bits (a
 * large number that shares no factor with a long period) is the drain a fraction, good to 15 digits.
 */
public final class Limit {
    private static final double EXACT_RANGE = 0x1p51;
    private static final double FALLBACK_UNIT = 0x1p10;

    /** About 31 years. Longer times are cut to this, so that sums of times cannot overflow. */
    private static final double LONGEST_MICROS = 1e15;

    private final long permits;
    private final long periodMicros;
    private final long burst;
    private final long windowMicros;
    private final long penalty;
    private final double unit;
    private final double drain;

    /**
     * Describes a limit.
     *
     * @param window how long an overdraft may last; zero for no bound
     * @param penalty the permits that a refusal takes
     */
    public Limit(long permits, Duration period, long burst, Duration window, long penalty) {
        this.permits = permits;
        this.periodMicros = TimeUnit.MICROSECONDS.convert(period);
        this.burst = burst;
        this.windowMicros = burst > permits ? TimeUnit.MICROSECONDS.convert(window) : 0;
        this.penalty = penalty;
        if (permits < 1 || periodMicros < 1 || burst < 1 || windowMicros < 0 || penalty < 0) {
            throw new IllegalArgumentException("not a limit: " + this);
        }
        long divisor = BigInteger.valueOf(permits)
                .gcd(BigInteger.valueOf(periodMicros))
                .longValue();
        long exactUnit = periodMicros / divisor;
        long exactDrain = permits / divisor;
        boolean exact = (double) Math.max(burst, permits) * exactUnit <= EXACT_RANGE;
        this.unit = exact ? exactUnit : FALLBACK_UNIT;
        this.drain = exact ? exactDrain : FALLBACK_UNIT * permits / periodMicros;
    }

    public long permits() {
        return permits;
    }

    public Duration period() {
        return Duration.of(periodMicros, ChronoUnit.MICROS);
    }

    public long periodMicros() {
        return periodMicros;
    }

    public long burst() {
        return burst;
    }

    /** Zero if an overdraft may last. */
    public long windowMicros() {
        return windowMicros;
    }

    public long penalty() {
        return penalty;
    }

    public double unit() {
        return unit;
    }

    public double drain() {
        return drain;
    }

    /** The permits that can be used without going into overdraft. */
    public long allowance() {
        return Math.min(permits, burst);
    }

    public long remaining(double usedUnits) {
        return allowance() - (long) Math.ceil(usedUnits / unit);
    }

    public long microsToDrain(double units) {
        return (long) Math.min(Math.ceil(units / drain), LONGEST_MICROS);
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof Limit that
                && permits == that.permits
                && periodMicros == that.periodMicros
                && burst == that.burst
                && windowMicros == that.windowMicros
                && penalty == that.penalty;
    }

    @Override
    public int hashCode() {
        return Long.hashCode((permits * 31 + periodMicros) * 31 + burst);
    }

    @Override
    public String toString() {
        return "%d per %d us, burst %d, window %d us, penalty %d"
                .formatted(permits, periodMicros, burst, windowMicros, penalty);
    }
}
