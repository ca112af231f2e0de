package dev.ratelimit.runtime.http;

import dev.ratelimit.runtime.decision.Claim;
import java.util.List;

/** Hears of each decided group on the request's own context, where its span is the current one. */
public interface RequestListener {
    void decided(List<Claim> group);
}
