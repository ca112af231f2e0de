package dev.ratelimit.runtime.decision;

import dev.ratelimit.runtime.store.RoutedOperation;
import java.util.Locale;

/** What became of a claim, in the words of metrics and traces. */
public enum Outcome {
    ADMITTED,
    REFUSED,
    /** It fitted, but another policy refused the request. */
    NOT_CHARGED,
    SHADOW_REFUSED,
    FALLBACK_ADMITTED,
    FALLBACK_REFUSED;

    private final String tag = name().toLowerCase(Locale.ROOT);

    public static Outcome of(Claim claim, boolean admitted) {
        boolean fallback = claim.answerer() != RoutedOperation.Answerer.STORE;
        if (claim.refuses()) {
            return fallback ? FALLBACK_REFUSED : REFUSED;
        }
        if (!claim.fits() && claim.counted()) {
            return SHADOW_REFUSED;
        }
        if (!admitted) {
            return NOT_CHARGED;
        }
        return fallback ? FALLBACK_ADMITTED : ADMITTED;
    }

    public String tag() {
        return tag;
    }
}
