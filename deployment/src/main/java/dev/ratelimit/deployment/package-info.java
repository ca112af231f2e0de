/** Binds annotations to endpoints and switches the optional parts on, at build time. */
@NullMarked
package dev.ratelimit.deployment;

import org.jspecify.annotations.NullMarked;
