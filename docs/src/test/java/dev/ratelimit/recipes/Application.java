package dev.ratelimit.recipes;

import io.smallrye.mutiny.Multi;
import jakarta.enterprise.inject.Produces;
import jakarta.ws.rs.container.ContainerRequestContext;
import jakarta.ws.rs.core.SecurityContext;
import java.security.Principal;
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
            request.setSecurityContext(new User(name));
        }
    }

    private record User(String name) implements SecurityContext {
        @Override
        public Principal getUserPrincipal() {
            return () -> name;
        }

        @Override
        public boolean isUserInRole(String role) {
            return false;
        }

        @Override
        public boolean isSecure() {
            return false;
        }

        @Override
        public String getAuthenticationScheme() {
            return "test";
        }
    }
}
