/** What the Dev UI's pages show. Loaded only in dev mode. */
@NullMarked
package dev.ratelimit.runtime.devui;

import org.jspecify.annotations.NullMarked;
