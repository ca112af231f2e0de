package dev.ratelimit.benchmarks.service;

import io.netty.util.AsciiString;
import io.smallrye.common.annotation.NonBlocking;
import io.vertx.core.http.HttpServerResponse;
import jakarta.ws.rs.GET;
import jakarta.ws.rs.Path;

/** No limiter, but three constant headers like its own: what any limiter that sends them has to pay. */
@Path("/headers-only")
public class HeadersResource {
    private static final AsciiString LIMIT = AsciiString.cached("X-RateLimit-Limit");
    private static final AsciiString REMAINING = AsciiString.cached("X-RateLimit-Remaining");
    private static final AsciiString RESET = AsciiString.cached("X-RateLimit-Reset");
    private static final AsciiString NUMBER = AsciiString.cached("1000000000");

    @GET
    @NonBlocking
    public String get(HttpServerResponse response) {
        response.headers().add(LIMIT, NUMBER).add(REMAINING, NUMBER).add(RESET, NUMBER);
        return "hello";
    }
}
