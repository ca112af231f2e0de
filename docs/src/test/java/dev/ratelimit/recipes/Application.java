package dev.ratelimit.recipes;

import dev.ratelimit.testing.SignedInUser;
import io.smallrye.mutiny.Multi;
import jakarta.enterprise.inject.Produces;
import jakarta.ws.rs.container.ContainerRequestContext;
import org.jboss.resteasy.reactive.server.ServerRequestFilter;

/** What the recipes leave to the application. */
class Application {
    @Produces
    LoginResource.Passwords passwords() {
        return (_, password) -> password.equals("right");
    }

    /** The prompt is the number of tokens to emit. */
    @Produces
    CompletionResource.Model model() {
        return prompt -> Multi.createFrom().range(0, Integer.parseInt(prompt)).map(String::valueOf);
    }

    @ServerRequestFilter(preMatching = true)
    void authenticate(ContainerRequestContext request) {
        String name = request.getHeaderString("User");
        if (name != null) {
            request.setSecurityContext(new SignedInUser(name));
        }
    }
}
