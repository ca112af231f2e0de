/** Span attributes. Loaded only if the application has OpenTelemetry. */
@NullMarked
package dev.ratelimit.runtime.tracing;

import org.jspecify.annotations.NullMarked;
