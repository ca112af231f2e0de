/** The store in this process's memory. */
@NullMarked
package dev.ratelimit.runtime.store.local;

import org.jspecify.annotations.NullMarked;
