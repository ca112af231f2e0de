package dev.ratelimit.sample.vdclip;

import jakarta.ws.rs.GET;
import jakarta.ws.rs.POST;
import jakarta.ws.rs.Path;
import jakarta.ws.rs.core.UriInfo;
import java.net.URI;
import java.util.Map;
import org.jboss.resteasy.reactive.RestResponse;

/** The authorization server. A path policy limits it, so it needs no annotation. */
@Path("/")
public class OAuthResource {
    @GET
    @Path(".well-known/oauth-authorization-server")
    public Map<String, URI> metadata(UriInfo uri) {
        return Map.of(
                "issuer", uri.getBaseUri(), "token_endpoint", uri.getBaseUri().resolve("oauth2/token"));
    }

    /** No client is registered here, so each attempt ends as RFC 6749 says for an unknown one. */
    @POST
    @Path("oauth2/token")
    public RestResponse<Map<String, String>> token() {
        return RestResponse.status(RestResponse.Status.BAD_REQUEST, Map.of("error", "invalid_client"));
    }
}
