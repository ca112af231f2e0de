package dev.ratelimit.runtime.store;

/** What decides while a store cannot. */
public enum OnFailure {
    LOCAL,
    ALLOW,
    DENY
}
