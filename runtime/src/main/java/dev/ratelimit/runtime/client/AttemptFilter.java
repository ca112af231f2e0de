package dev.ratelimit.runtime.client;

import io.quarkus.arc.Arc;
import io.vertx.core.streams.ReadStream;
import jakarta.ws.rs.client.ClientRequestContext;
import jakarta.ws.rs.client.ClientRequestFilter;
import jakarta.ws.rs.client.ClientResponseContext;
import jakarta.ws.rs.client.ClientResponseFilter;
import jakarta.ws.rs.core.Response;
import jakarta.ws.rs.core.StreamingOutput;
import java.io.InputStream;
import java.io.Reader;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.Flow;
import java.util.stream.Stream;
import org.eclipse.microprofile.rest.client.RestClientBuilder;
import org.eclipse.microprofile.rest.client.spi.RestClientListener;
import org.jboss.resteasy.reactive.client.impl.multipart.QuarkusMultipartForm;
import org.jboss.resteasy.reactive.client.impl.multipart.QuarkusMultipartFormDataPart;
import org.jspecify.annotations.Nullable;

/** Shows a call its real request and response, whatever the method returns and however exceptions are mapped. */
public final class AttemptFilter implements ClientRequestFilter, ClientResponseFilter, RestClientListener {
    static final String PROPERTY = AwareCall.class.getName();
    private static final Set<String> IDEMPOTENT = Set.of("GET", "HEAD", "PUT", "DELETE", "OPTIONS", "TRACE", "QUERY");

    @Override
    public void onNewClient(Class<?> type, RestClientBuilder builder) {
        if (Arc.requireContainer().select(ClientDeclarations.class).stream().anyMatch(clients -> clients.has(type))) {
            // First on the way out, while still on the caller's thread, and first on the way back.
            builder.register(
                    this,
                    Map.of(
                            ClientRequestFilter.class,
                            Integer.MIN_VALUE,
                            ClientResponseFilter.class,
                            Integer.MAX_VALUE));
            builder.register(new IdempotencyKeyFilter(), Map.of(ClientRequestFilter.class, Integer.MAX_VALUE));
        }
    }

    @Override
    public void filter(ClientRequestContext request) {
        if (AwareCall.STARTING.isBound()) {
            request.setProperty(PROPERTY, AwareCall.STARTING.get());
        }
    }

    @Override
    public void filter(ClientRequestContext request, ClientResponseContext response) {
        boolean refused = response.getStatus() == Response.Status.TOO_MANY_REQUESTS.getStatusCode();
        if ((refused || response.getStatusInfo().getFamily() == Response.Status.Family.SERVER_ERROR)
                && request.getProperty(PROPERTY) instanceof AwareCall call) {
            boolean safe = refused
                    || IDEMPOTENT.contains(request.getMethod())
                    || request.getHeaderString(IdempotencyKeyFilter.HEADER) != null;
            call.failed(response, safe && canBeSentAgain(request.getEntity()));
        }
    }

    private static boolean canBeSentAgain(@Nullable Object body) {
        if (body instanceof QuarkusMultipartForm form) {
            for (QuarkusMultipartFormDataPart part : form) {
                if (part.multiByteContent() != null || (part.isObject() && isOneShot(part.getType()))) {
                    return false;
                }
            }
        }
        return body == null || !isOneShot(body.getClass());
    }

    private static boolean isOneShot(Class<?> type) {
        return Stream.of(InputStream.class, Reader.class, Flow.Publisher.class, ReadStream.class, StreamingOutput.class)
                .anyMatch(stream -> stream.isAssignableFrom(type));
    }
}
