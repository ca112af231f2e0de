/** The spellings that people use for numbers, periods and keywords. */
@NullMarked
package dev.ratelimit.runtime.text;

import org.jspecify.annotations.NullMarked;
