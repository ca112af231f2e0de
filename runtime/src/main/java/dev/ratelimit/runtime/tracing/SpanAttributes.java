package dev.ratelimit.runtime.tracing;

import static java.util.Objects.requireNonNullElse;

import dev.ratelimit.runtime.decision.Claim;
import dev.ratelimit.runtime.decision.Outcome;
import dev.ratelimit.runtime.http.RequestListener;
import io.opentelemetry.api.common.AttributeKey;
import io.opentelemetry.api.trace.Span;
import jakarta.inject.Singleton;
import java.util.List;

/** Names the policy that mattered most, and its outcome, on the request's span. */
@Singleton
public class SpanAttributes implements RequestListener {
    private static final AttributeKey<String> POLICY = AttributeKey.stringKey("ratelimit.policy");
    private static final AttributeKey<String> OUTCOME = AttributeKey.stringKey("ratelimit.outcome");

    @Override
    public void decided(List<Claim> group) {
        Span span = Span.current();
        if (span.isRecording()) {
            Claim refusing = Claim.longestWait(group);
            Claim claim = refusing != null
                    ? refusing
                    : group.stream()
                            .filter(shadow -> !shadow.fits())
                            .findFirst()
                            .orElseGet(() ->
                                    requireNonNullElse(Claim.smallestShareLeft(group, _ -> true), group.getFirst()));
            span.setAttribute(POLICY, claim.policy())
                    .setAttribute(OUTCOME, Outcome.of(claim, refusing == null).tag());
        }
    }
}
