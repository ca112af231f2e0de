package dev.ratelimit.benchmarks.service;

import dev.ratelimit.client.RateLimitAware;
import io.smallrye.mutiny.Uni;
import jakarta.ws.rs.GET;
import jakarta.ws.rs.Path;
import org.eclipse.microprofile.rest.client.inject.RegisterRestClient;
import org.eclipse.microprofile.rest.client.inject.RestClient;

/** Calls this service again, through a REST client with and without the annotation. */
@Path("/client")
public class ClientResource {
    @RegisterRestClient(configKey = "self")
    @Path("plain")
    public interface Self {
        @GET
        Uni<String> plain();

        @GET
        @RateLimitAware
        Uni<String> aware();

        @GET
        @RateLimitAware(pace = "1000000/s")
        Uni<String> paced();
    }

    private final Self self;

    ClientResource(@RestClient Self self) {
        this.self = self;
    }

    @GET
    @Path("plain")
    public Uni<String> plain() {
        return self.plain();
    }

    @GET
    @Path("aware")
    public Uni<String> aware() {
        return self.aware();
    }

    @GET
    @Path("paced")
    public Uni<String> paced() {
        return self.paced();
    }
}
