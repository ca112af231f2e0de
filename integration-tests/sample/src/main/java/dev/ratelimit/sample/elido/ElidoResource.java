package dev.ratelimit.sample.elido;

import dev.ratelimit.Admission;
import dev.ratelimit.RateLimitExempt;
import dev.ratelimit.RateLimited;
import jakarta.ws.rs.DELETE;
import jakarta.ws.rs.DefaultValue;
import jakarta.ws.rs.GET;
import jakarta.ws.rs.POST;
import jakarta.ws.rs.Path;
import java.util.List;
import java.util.UUID;
import org.jboss.resteasy.reactive.RestQuery;
import org.jboss.resteasy.reactive.RestResponse;

/** Every endpoint draws on one bucket for each key, sized by the key's plan. */
@Path("/v1")
@RateLimited
public class ElidoResource {
    public record Series(String interval, List<Integer> clicks) {}

    private final Links links;
    private final Imports imports;
    private final Admission admission;

    ElidoResource(Links links, Imports imports, Admission admission) {
        this.links = links;
        this.imports = imports;
        this.admission = admission;
    }

    @GET
    @Path("links")
    public List<Link> links() {
        return links.all();
    }

    /** A conflict stays charged, since no {@code refund-on} lists 409. */
    @POST
    @Path("links")
    public RestResponse<Link> create(Link link) {
        return links.add(link)
                ? RestResponse.status(RestResponse.Status.CREATED, link)
                : RestResponse.status(RestResponse.Status.CONFLICT);
    }

    @POST
    @Path("search")
    @RateLimited(cost = 5)
    public List<Link> search(@RestQuery @DefaultValue("") String text) {
        return links.all().stream().filter(link -> link.url().contains(text)).toList();
    }

    @GET
    @Path("analytics/timeseries")
    @RateLimited("fine-timeseries")
    public Series timeseries(@RestQuery @DefaultValue("hour") String interval) {
        return new Series(interval, links.all().stream().map(_ -> 0).toList());
    }

    /** Answers at once. The import keeps the request's slot until it ends. */
    @POST
    @Path("bulk-import")
    @RateLimited("imports")
    public RestResponse<Imports.Job> startImport(List<Link> batch) {
        return RestResponse.accepted(imports.start(List.copyOf(batch), admission.takeOverSlot()));
    }

    @DELETE
    @Path("bulk-import/{id}")
    public void cancelImport(UUID id) {
        imports.cancel(id);
    }

    @GET
    @Path("status")
    @RateLimitExempt
    public String status() {
        return "operational";
    }
}
