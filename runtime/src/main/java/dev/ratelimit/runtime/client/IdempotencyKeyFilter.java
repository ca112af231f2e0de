package dev.ratelimit.runtime.client;

import jakarta.ws.rs.client.ClientRequestContext;
import jakarta.ws.rs.client.ClientRequestFilter;

/** Gives a retry the key of the first attempt. One that is made anew for each request would let the work run twice. */
final class IdempotencyKeyFilter implements ClientRequestFilter {
    static final String HEADER = "Idempotency-Key";

    @Override
    public void filter(ClientRequestContext request) {
        String key = request.getHeaderString(HEADER);
        if (key != null && request.getProperty(AttemptFilter.PROPERTY) instanceof AwareCall call) {
            request.getHeaders().putSingle(HEADER, call.firstIdempotencyKey(key));
        }
    }
}
