package dev.ratelimit.runtime.config;

import io.quarkus.runtime.annotations.ConfigDocMapKey;
import java.util.Map;
import java.util.Optional;

/** A caller that an API key identifies. */
public interface CallerConfig {
    /** The key, sent as `Authorization: Bearer`, a bare `Authorization` or `X-API-Key`. Required. */
    Optional<String> apiKey();

    /** The caller's plan. Defaults to `default-plan`. */
    Optional<String> plan();

    /** Replaces the plan's rate in the default policy. */
    Optional<String> limit();

    /** Replaces the plan's burst in the default policy. By default that scales with the limit. */
    Optional<String> burst();

    /** A value for `per=attribute:name` to count by. */
    @ConfigDocMapKey("name")
    Map<String, String> attributes();
}
