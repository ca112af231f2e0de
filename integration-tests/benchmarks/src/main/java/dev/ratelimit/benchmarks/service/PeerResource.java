package dev.ratelimit.benchmarks.service;

import io.vertx.core.http.HttpServerResponse;
import jakarta.enterprise.context.ApplicationScoped;
import jakarta.ws.rs.GET;
import jakarta.ws.rs.Path;
import java.util.concurrent.CompletionStage;
import org.eclipse.microprofile.config.ConfigProvider;
import org.jboss.resteasy.reactive.RestHeader;

/** What the limiter is compared with. */
@Path("/peer")
@ApplicationScoped
public class PeerResource {
    private final Bucket4jOnRedis bucket4j =
            new Bucket4jOnRedis(ConfigProvider.getConfig().getValue("quarkus.redis.hosts", String.class));

    @GET
    @Path("bucket4j")
    public CompletionStage<String> bucket4j(@RestHeader("X-API-Key") String key, HttpServerResponse response) {
        return bucket4j.acquire(key).thenApply(probe -> {
            response.putHeader("X-RateLimit-Limit", "" + Bucket4jOnRedis.PERMITS)
                    .putHeader("X-RateLimit-Remaining", "" + probe.getRemainingTokens())
                    .putHeader(
                            "X-RateLimit-Reset",
                            "" + (System.currentTimeMillis() / 1000 + probe.getNanosToWaitForReset() / 1_000_000_000));
            return "hello";
        });
    }
}
