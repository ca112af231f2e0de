package dev.ratelimit.runtime.endpoint;

import dev.ratelimit.runtime.policy.Policy;

/** A policy, and what one request costs under it. */
public record Charge(Policy policy, long cost) {}
