/** Micrometer meters. Loaded only if the application has Micrometer. */
@NullMarked
package dev.ratelimit.runtime.metrics;

import org.jspecify.annotations.NullMarked;
