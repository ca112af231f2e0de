/** Puts the limiter together in a Quarkus application. Nothing under this package is API. */
@NullMarked
package dev.ratelimit.runtime;

import org.jspecify.annotations.NullMarked;
