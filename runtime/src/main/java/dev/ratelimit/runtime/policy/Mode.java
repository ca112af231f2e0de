package dev.ratelimit.runtime.policy;

/** What a policy does with a refusal. */
public enum Mode {
    ENFORCE,
    SHADOW,
    OFF
}
