package dev.ratelimit.store;

import java.time.Duration;
import java.util.UUID;

/**
 * One holder's claim on a slot. A shared store ends it when it has gone unrenewed for its duration.
 *
 * @param slots how many leases the key may have at once
 */
public record Lease(UUID id, int slots, Duration duration) {}
