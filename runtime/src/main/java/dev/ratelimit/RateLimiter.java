package dev.ratelimit;

import java.util.Optional;

/** Applies policies from code: to logins, messages, jobs and anything else that is not one HTTP request. */
public interface RateLimiter {
    /**
     * The quota of a plain key, on the default plan. Where the policy counts per address, attribute, header or
     * parameter, the key is that value, and the bucket is the one that HTTP requests draw on.
     *
     * @throws IllegalArgumentException if the policy is unknown or has no limit
     */
    Quota quota(String policy, String key);

    /** The quota of a caller, under its plan and its own limits. */
    Quota quota(String policy, Caller caller);

    /** The caller that is configured as {@code callers.<id>}. */
    Optional<Caller> configuredCaller(String id);
}
