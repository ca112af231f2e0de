package dev.ratelimit.runtime.client;

import io.netty.handler.codec.DateFormatter;
import java.time.Duration;
import java.time.Instant;
import java.util.Date;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Reads the {@code Retry-After} field of RFC 9110. */
final class RetryAfter {
    private static final Pattern SECONDS = Pattern.compile("0*(\\d+)");
    private static final int MOST_DIGITS = 9;
    /** Netty throws on longer ones. */
    private static final int LONGEST_DATE = 64;

    private static final Duration FOREVER = Duration.ofSeconds(1_000_000_000);

    private RetryAfter() {}

    /**
     * Empty if the field is missing, malformed or not in the future.
     *
     * @param date the response's {@code Date}, against which a date is measured, since the two clocks may differ
     */
    static Optional<Duration> parse(@Nullable String field, @Nullable String date, Instant now) {
        if (field == null) {
            return Optional.empty();
        }
        Matcher seconds = SECONDS.matcher(field.strip());
        Optional<Duration> wait = seconds.matches()
                ? Optional.of(
                        seconds.group(1).length() > MOST_DIGITS
                                ? FOREVER
                                : Duration.ofSeconds(Long.parseLong(seconds.group(1))))
                : instant(field).map(then -> Duration.between(instant(date).orElse(now), then));
        return wait.filter(Duration::isPositive);
    }

    @SuppressWarnings("JavaUtilDate")
    private static Optional<Instant> instant(@Nullable String text) {
        return Optional.ofNullable(text)
                .filter(date -> date.length() <= LONGEST_DATE)
                .map(DateFormatter::parseHttpDate)
                .map(Date::toInstant);
    }
}
