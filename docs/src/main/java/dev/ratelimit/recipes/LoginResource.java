package dev.ratelimit.recipes;

import dev.ratelimit.Quota;
import dev.ratelimit.RateLimiter;
import jakarta.ws.rs.DefaultValue;
import jakarta.ws.rs.NotAuthorizedException;
import jakarta.ws.rs.POST;
import jakarta.ws.rs.Path;
import java.util.Locale;
import org.jboss.resteasy.reactive.RestForm;

@Path("/login")
public class LoginResource {
    /** The application's own check. */
    public interface Passwords {
        boolean match(String account, String password);
    }

    private final RateLimiter limiter;
    private final Passwords passwords;

    LoginResource(RateLimiter limiter, Passwords passwords) {
        this.limiter = limiter;
        this.passwords = passwords;
    }

    @POST
    public void logIn(@RestForm @DefaultValue("") String name, @RestForm @DefaultValue("") String password) {
        String account = name.strip().toLowerCase(Locale.ROOT);
        Quota attempts = limiter.quota("login-account", account);
        attempts.acquire().orThrow();
        if (!passwords.match(account, password)) {
            throw new NotAuthorizedException("Form");
        }
        attempts.reset();
    }
}
