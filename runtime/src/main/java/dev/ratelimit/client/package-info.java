/** Makes a Quarkus REST client back off and pace itself. */
@NullMarked
package dev.ratelimit.client;

import org.jspecify.annotations.NullMarked;
