/** The one source of time. */
@NullMarked
package dev.ratelimit.runtime.time;

import org.jspecify.annotations.NullMarked;
