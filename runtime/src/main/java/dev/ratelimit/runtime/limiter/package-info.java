/** The limiter as a whole, and its face for code. */
@NullMarked
package dev.ratelimit.runtime.limiter;

import org.jspecify.annotations.NullMarked;
