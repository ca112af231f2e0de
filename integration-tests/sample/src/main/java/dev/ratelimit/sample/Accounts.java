package dev.ratelimit.sample;

import dev.ratelimit.Caller;
import dev.ratelimit.CallerResolver;
import io.smallrye.mutiny.Uni;
import io.vertx.ext.web.RoutingContext;
import jakarta.enterprise.context.ApplicationScoped;
import jakarta.ws.rs.ForbiddenException;
import jakarta.ws.rs.ServiceUnavailableException;
import java.security.Principal;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/** Accounts that sign up while the service runs. Their plan can change at any time, and holds from the next request. */
@ApplicationScoped
public class Accounts implements CallerResolver {
    private static final int MAX_ACCOUNTS = 10_000;

    private final Map<String, Caller> byKey = new ConcurrentHashMap<>();

    /** Returns the new account's API key. */
    String open(String name, String plan) {
        if (byKey.size() >= MAX_ACCOUNTS) {
            throw new ServiceUnavailableException("Sign-ups are closed");
        }
        String key = UUID.randomUUID().toString();
        byKey.put(key, Caller.of(key).withName(name).withPlan(plan).withAttribute("workspace", name));
        return key;
    }

    void changePlan(Caller caller, String plan) {
        if (byKey.computeIfPresent(caller.key(), (_, account) -> account.withPlan(plan)) == null) {
            throw new ForbiddenException("Only an account can change its plan");
        }
    }

    /** A null item leaves the request to the keys in {@code application.properties}. */
    @Override
    public Uni<@Nullable Caller> resolve(RoutingContext request, @Nullable Principal principal) {
        String key = request.request().getHeader("X-API-Key");
        return Uni.createFrom().item(key == null ? null : byKey.get(key));
    }
}
