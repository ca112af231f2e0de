package dev.ratelimit.runtime.config;

import java.util.Optional;

/** A rate, or a number of slots. */
public interface LimitConfig {
    /** The sustained rate, such as `600/min`, `5/10s` or `10 per second`, or `unlimited`. */
    Optional<String> limit();

    /** The most permits in use at once. Defaults to the limit's number. */
    Optional<String> burst();

    /** How many requests at once, or `unlimited`, in place of a rate. */
    Optional<String> concurrent();
}
