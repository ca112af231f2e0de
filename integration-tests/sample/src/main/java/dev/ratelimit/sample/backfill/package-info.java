/** The other side: a job that calls a limited API. */
@NullMarked
package dev.ratelimit.sample.backfill;

import org.jspecify.annotations.NullMarked;
