/** The settings as they were typed, and the means to read them. */
@NullMarked
package dev.ratelimit.runtime.config;

import org.jspecify.annotations.NullMarked;
