/** A video clipper, limited as VDClip is. */
@NullMarked
package dev.ratelimit.sample.vdclip;

import org.jspecify.annotations.NullMarked;
