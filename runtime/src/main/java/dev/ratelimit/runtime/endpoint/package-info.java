/** What the build found on REST endpoints, and the policies that it stands for at run time. */
@NullMarked
package dev.ratelimit.runtime.endpoint;

import org.jspecify.annotations.NullMarked;
