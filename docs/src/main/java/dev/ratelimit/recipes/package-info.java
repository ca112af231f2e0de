/** The code of the manual's recipes. */
@NullMarked
package dev.ratelimit.recipes;

import org.jspecify.annotations.NullMarked;
