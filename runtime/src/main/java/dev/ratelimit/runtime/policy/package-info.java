/** Policies: what they say, and how they are read from the configuration. */
@NullMarked
package dev.ratelimit.runtime.policy;

import org.jspecify.annotations.NullMarked;
