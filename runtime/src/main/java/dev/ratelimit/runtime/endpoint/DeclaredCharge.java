package dev.ratelimit.runtime.endpoint;

/**
 * One {@code @RateLimited}.
 *
 * @param policy a configured policy or, with a limit, the name made up for the annotation's own bucket
 * @param limit the annotation's own limit, or empty
 */
public record DeclaredCharge(String policy, long cost, String limit) {}
