/** The smallest application that has a limit. */
@NullMarked
package dev.ratelimit.minimal;

import org.jspecify.annotations.NullMarked;
