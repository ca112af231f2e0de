/** The one path by which annotations, path policies, code and clients reach a decision. */
@NullMarked
package dev.ratelimit.runtime.decision;

import org.jspecify.annotations.NullMarked;
