package dev.ratelimit.runtime.caller;

import java.security.Principal;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Keeps the optional JWT types out of the classes that every application loads. */
public interface TokenClaims {
    TokenClaims NONE = _ -> null;

    /** The principal's claims by name, or null if it is no token. */
    @Nullable
    Function<String, @Nullable Object> of(Principal principal);
}
