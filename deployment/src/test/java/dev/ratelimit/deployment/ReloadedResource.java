package dev.ratelimit.deployment;

import dev.ratelimit.RateLimited;
import jakarta.ws.rs.GET;
import jakarta.ws.rs.Path;

@Path("reloaded")
public class ReloadedResource {
    @GET
    @RateLimited(cost = 1)
    public String get() {
        return "ok";
    }
}
