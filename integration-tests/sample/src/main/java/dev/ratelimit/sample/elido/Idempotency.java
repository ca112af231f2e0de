package dev.ratelimit.sample.elido;

import dev.ratelimit.Admission;
import jakarta.ws.rs.container.ContainerRequestContext;
import jakarta.ws.rs.container.ContainerResponseContext;
import jakarta.ws.rs.core.Response;
import java.util.LinkedHashMap;
import java.util.Optional;
import org.jboss.resteasy.reactive.server.ServerRequestFilter;
import org.jboss.resteasy.reactive.server.ServerResponseFilter;

/** Answers a repeated {@code Idempotency-Key} from memory. The limiter has counted the request by then. */
class Idempotency {
    private static final int MAX_ANSWERS = 1000;

    private record Key(String caller, String idempotencyKey) {}

    private final LinkedHashMap<Key, Link> created = new LinkedHashMap<>();
    private final Admission admission;

    Idempotency(Admission admission) {
        this.admission = admission;
    }

    private Optional<Key> keyOf(ContainerRequestContext request) {
        String key = request.getHeaderString("Idempotency-Key");
        return key == null ? Optional.empty() : admission.caller().map(caller -> new Key(caller.key(), key));
    }

    @ServerRequestFilter
    synchronized Optional<Response> replay(ContainerRequestContext request) {
        return keyOf(request)
                .map(created::get)
                .map(link -> Response.status(Response.Status.CREATED)
                        .entity(link)
                        .header("Idempotent-Replayed", true)
                        .build());
    }

    @ServerResponseFilter
    synchronized void remember(ContainerRequestContext request, ContainerResponseContext response) {
        if (response.getEntity() instanceof Link link) {
            keyOf(request).ifPresent(key -> created.put(key, link));
        }
        if (created.size() > MAX_ANSWERS) {
            created.pollFirstEntry();
        }
    }
}
