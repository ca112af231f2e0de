package dev.ratelimit.sample.vdclip;

import dev.ratelimit.RateLimited;
import jakarta.ws.rs.GET;
import jakarta.ws.rs.NotFoundException;
import jakarta.ws.rs.Path;
import java.util.List;

/** The API-key surface. It has a policy of its own, since the default one is Elido's here. */
@Path("/v1/clips")
@RateLimited("vdclip")
public class ClipResource {
    public record Clip(String id, String title, int seconds) {}

    private static final List<Clip> CLIPS =
            List.of(new Clip("intro", "Product intro", 42), new Clip("keynote", "Keynote highlights", 95));

    @GET
    public List<Clip> list() {
        return CLIPS;
    }

    @GET
    @Path("{id}")
    public Clip get(String id) {
        return CLIPS.stream().filter(clip -> clip.id().equals(id)).findFirst().orElseThrow(NotFoundException::new);
    }
}
