package dev.ratelimit.minimal;

import dev.ratelimit.RateLimited;
import io.smallrye.common.annotation.NonBlocking;
import jakarta.ws.rs.GET;
import jakarta.ws.rs.Path;

@Path("/")
public class HelloResource {
    @GET
    @Path("plain")
    @NonBlocking
    public String plain() {
        return "hello";
    }

    @GET
    @Path("limited")
    @NonBlocking
    @RateLimited(limit = "1000000000/s")
    public String limited() {
        return "hello";
    }
}
