/** A service with two APIs: links as Elido limits them, and clips as VDClip does. */
@NullMarked
package dev.ratelimit.sample;

import org.jspecify.annotations.NullMarked;
