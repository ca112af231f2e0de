/** Adds limits to the OpenAPI document. Loaded only if the application has SmallRye OpenAPI. */
@NullMarked
package dev.ratelimit.runtime.openapi;

import org.jspecify.annotations.NullMarked;
