/** The service that the HTTP benchmarks call. */
@NullMarked
package dev.ratelimit.benchmarks.service;

import org.jspecify.annotations.NullMarked;
