package dev.ratelimit.runtime.health;

import dev.ratelimit.runtime.limiter.Engine;
import dev.ratelimit.runtime.store.Stores;
import jakarta.inject.Singleton;
import org.eclipse.microprofile.health.HealthCheck;
import org.eclipse.microprofile.health.HealthCheckResponse;
import org.eclipse.microprofile.health.HealthCheckResponseBuilder;
import org.eclipse.microprofile.health.Readiness;

/** Shows each store's state. It is always up: all instances share an outage, so taking them out would help nobody. */
@Readiness
@Singleton
public class StoreHealth implements HealthCheck {
    private final Stores stores;

    StoreHealth(Engine engine) {
        this.stores = engine.stores();
    }

    @Override
    public HealthCheckResponse call() {
        HealthCheckResponseBuilder health =
                HealthCheckResponse.named("Rate limit stores").up();
        stores.all().forEach((name, store) -> health.withData(name, store.available() ? "available" : "unavailable"));
        return health.build();
    }
}
