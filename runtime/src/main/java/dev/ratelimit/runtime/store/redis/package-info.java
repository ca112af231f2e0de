/** The store in Redis. Except where it says otherwise, each class here runs on the store's one event loop. */
@NullMarked
package dev.ratelimit.runtime.store.redis;

import org.jspecify.annotations.NullMarked;
