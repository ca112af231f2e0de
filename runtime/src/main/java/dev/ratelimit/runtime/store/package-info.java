/** What stands between a policy and a store: failure handling, remembered refusals and charging in turn. */
@NullMarked
package dev.ratelimit.runtime.store;

import org.jspecify.annotations.NullMarked;
