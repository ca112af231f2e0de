package dev.ratelimit.runtime.caller;

import jakarta.inject.Singleton;
import jakarta.json.JsonString;
import java.security.Principal;
import java.util.function.Function;
import org.eclipse.microprofile.jwt.JsonWebToken;
import org.jspecify.annotations.Nullable;

/** Reads the claims of a JWT. A bean only if the application has MicroProfile JWT, as OIDC does. */
@Singleton
public class JwtClaims implements TokenClaims {
    @Override
    public @Nullable Function<String, @Nullable Object> of(Principal principal) {
        if (!(principal instanceof JsonWebToken token)) {
            return null;
        }
        return name -> {
            Object claim = token.getClaim(name);
            return claim instanceof JsonString text ? text.getString() : claim;
        };
    }
}
