/** Applies path policies and annotated policies to HTTP requests. */
@NullMarked
package dev.ratelimit.runtime.http;

import org.jspecify.annotations.NullMarked;
