/** Who is calling: configured keys, principals and client addresses. */
@NullMarked
package dev.ratelimit.runtime.caller;

import org.jspecify.annotations.NullMarked;
