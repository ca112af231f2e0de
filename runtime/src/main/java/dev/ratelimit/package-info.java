/** What an application uses to limit its callers. */
@NullMarked
package dev.ratelimit;

import org.jspecify.annotations.NullMarked;
