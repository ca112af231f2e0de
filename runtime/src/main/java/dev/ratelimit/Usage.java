package dev.ratelimit;

import java.time.Instant;

/** A caller's requests in the minute that starts at {@code minute}, summed over instances. */
public record Usage(Instant minute, long admitted, long refused) {}
