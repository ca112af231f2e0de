/** Turns decisions into response headers and refusal bodies. */
@NullMarked
package dev.ratelimit.runtime.response;

import org.jspecify.annotations.NullMarked;
