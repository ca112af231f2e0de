/** The interface to where buckets are kept, and the arithmetic that every store shares. */
@NullMarked
package dev.ratelimit.store;

import org.jspecify.annotations.NullMarked;
