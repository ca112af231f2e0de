/** Retries and paces the calls of REST clients. */
@NullMarked
package dev.ratelimit.runtime.client;

import org.jspecify.annotations.NullMarked;
