/** A link shortener, limited as Elido is. */
@NullMarked
package dev.ratelimit.sample.elido;

import org.jspecify.annotations.NullMarked;
