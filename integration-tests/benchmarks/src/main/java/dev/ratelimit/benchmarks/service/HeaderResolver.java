package dev.ratelimit.benchmarks.service;

import dev.ratelimit.Caller;
import dev.ratelimit.CallerResolver;
import io.quarkus.arc.lookup.LookupIfProperty;
import io.smallrye.mutiny.Uni;
import io.vertx.ext.web.RoutingContext;
import jakarta.inject.Singleton;
import java.security.Principal;
import org.jspecify.annotations.Nullable;

/** A resolver that a setting switches on, so that one build serves every benchmark. */
@Singleton
@LookupIfProperty(name = "benchmark.resolver", stringValue = "true")
public class HeaderResolver implements CallerResolver {
    @Override
    public Uni<@Nullable Caller> resolve(RoutingContext request, @Nullable Principal principal) {
        String key = request.request().getHeader("X-API-Key");
        return Uni.createFrom().item(key == null ? null : Caller.of(key));
    }
}
