package dev.ratelimit.runtime.http;

import static java.util.Objects.requireNonNull;

import jakarta.inject.Singleton;
import jakarta.ws.rs.container.ContainerRequestContext;
import jakarta.ws.rs.container.ContainerRequestFilter;
import org.jboss.resteasy.reactive.server.core.ResteasyReactiveRequestContext;
import org.jboss.resteasy.reactive.server.spi.ResteasyReactiveContainerRequestContext;
import org.jspecify.annotations.Nullable;

/** The JAX-RS filter. The build binds one of its two kinds to each endpoint that needs it. */
public abstract class EndpointFilter implements ContainerRequestFilter {
    // Filters are made at static initialisation, when there is no configuration yet.
    private volatile @Nullable EndpointGate gate;

    public void open(EndpointGate gate) {
        this.gate = gate;
    }

    @Override
    public void filter(ContainerRequestContext request) {
        var rest = (ResteasyReactiveRequestContext)
                ((ResteasyReactiveContainerRequestContext) request).getServerRequestContext();
        requireNonNull(gate, "the rate limiter has not started").check(rest);
    }

    /** Runs before the hand-off to a worker thread. */
    @Singleton
    public static class Early extends EndpointFilter {}

    /** Runs after the application's authentication filters, which come after that hand-off. */
    @Singleton
    public static class Ordinary extends EndpointFilter {}
}
