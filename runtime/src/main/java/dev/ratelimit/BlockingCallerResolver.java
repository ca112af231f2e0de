package dev.ratelimit;

import io.vertx.ext.web.RoutingContext;
import java.security.Principal;
import org.jspecify.annotations.Nullable;

/** A {@link CallerResolver} that may block, for example on JDBC. It never runs on an event loop. */
public interface BlockingCallerResolver {
    /**
     * Returns the caller, or null to leave the request to the built-in rules.
     *
     * @param principal who authenticated, if anyone did
     */
    @Nullable
    Caller resolve(RoutingContext request, @Nullable Principal principal);
}
