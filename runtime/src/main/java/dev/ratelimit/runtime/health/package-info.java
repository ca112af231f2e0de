/** The health check. Loaded only if the application has SmallRye Health. */
@NullMarked
package dev.ratelimit.runtime.health;

import org.jspecify.annotations.NullMarked;
