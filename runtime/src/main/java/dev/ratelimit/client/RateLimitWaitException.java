package dev.ratelimit.client;

import jakarta.ws.rs.core.Response;
import org.jboss.resteasy.reactive.ClientWebApplicationException;

/**
 * A call gave up instead of waiting: the queue was full, or the wait longer than {@code max-wait}. Its response is the
 * server's last, or an empty 429 if the call was never sent.
 */
public final class RateLimitWaitException extends ClientWebApplicationException {
    private static final long serialVersionUID = 1;

    public RateLimitWaitException(String reason, Response response) {
        super(reason, response);
    }
}
