package dev.ratelimit.sample.backfill;

import dev.ratelimit.client.RateLimitAware;
import dev.ratelimit.sample.elido.Link;
import io.smallrye.mutiny.Uni;
import jakarta.ws.rs.GET;
import jakarta.ws.rs.Path;
import java.util.List;
import org.eclipse.microprofile.rest.client.annotation.ClientHeaderParam;
import org.eclipse.microprofile.rest.client.inject.RegisterRestClient;

/** Calls Elido, which here is this same service. Its pace is in {@code application.properties}. */
@Path("/v1")
@RegisterRestClient(configKey = "elido")
@ClientHeaderParam(name = "Authorization", value = "Bearer ${backfill.api-key}")
@RateLimitAware
public interface ElidoClient {
    @GET
    @Path("links")
    Uni<List<Link>> links();
}
