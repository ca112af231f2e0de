package dev.ratelimit.benchmarks.service;

import dev.ratelimit.RateLimited;
import io.smallrye.common.annotation.NonBlocking;
import jakarta.ws.rs.GET;
import jakarta.ws.rs.NameBinding;
import jakarta.ws.rs.Path;
import jakarta.ws.rs.Priorities;
import jakarta.ws.rs.container.ContainerRequestContext;
import jakarta.ws.rs.core.SecurityContext;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.security.Principal;
import org.jboss.resteasy.reactive.server.ServerRequestFilter;

/** Endpoints behind an authentication filter that takes a header's word. */
@Path("/principal")
@NonBlocking
@PrincipalResource.SignedIn
public class PrincipalResource {
    @NameBinding
    @Retention(RetentionPolicy.RUNTIME)
    @interface SignedIn {}

    @GET
    @Path("plain")
    public String plain() {
        return "hello";
    }

    @GET
    @Path("limited")
    @RateLimited
    public String limited() {
        return "hello";
    }

    static class Login {
        @SignedIn
        @ServerRequestFilter(priority = Priorities.AUTHENTICATION)
        void signIn(ContainerRequestContext request) {
            request.setSecurityContext(new User(request.getHeaderString("X-User")));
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
            return "header";
        }
    }
}
