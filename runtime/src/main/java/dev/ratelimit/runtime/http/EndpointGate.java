package dev.ratelimit.runtime.http;

import dev.ratelimit.Refusal;
import dev.ratelimit.runtime.decision.Claim;
import dev.ratelimit.runtime.endpoint.Endpoint;
import dev.ratelimit.runtime.endpoint.Endpoints;
import dev.ratelimit.store.BucketStore;
import io.vertx.core.http.HttpHeaders;
import io.vertx.core.http.HttpMethod;
import io.vertx.core.http.HttpServerRequest;
import jakarta.inject.Singleton;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.jboss.resteasy.reactive.server.core.ResteasyReactiveRequestContext;

/** Decides a request's annotated policies. After each wait it is entered again, and goes on where it was. */
@Singleton
public class EndpointGate {
    private final Endpoints endpoints;
    private final Identification identification;
    private final RequestClaims claims;
    private final Refusals refusals;

    EndpointGate(Endpoints endpoints, Identification identification, RequestClaims claims, Refusals refusals) {
        this.endpoints = endpoints;
        this.identification = identification;
        this.claims = claims;
        this.refusals = refusals;
    }

    void check(ResteasyReactiveRequestContext rest) {
        Exchange exchange = Exchange.find(Chain.routingOf(rest));
        if (exchange == null) {
            return;
        }
        Endpoint endpoint = endpointOf(exchange.matched);
        List<Claim> decided = exchange.undecided == null ? decide(endpoint, exchange, rest) : exchange.undecided;
        if (decided.isEmpty()) {
            return;
        }
        exchange.undecided = null;
        Refusal refusal = claims.conclude(decided, exchange);
        if (refusal != null) {
            refusals.abort(rest, refusal, endpoint.declared().refusesDirectly());
        } else {
            exchange.follow(rest);
        }
    }

    private Endpoint endpointOf(int[] matched) {
        Endpoint endpoint = endpoints.get(matched[0]);
        for (int i = 1; i < matched.length; i++) {
            endpoint = endpoints.get(matched[i]).behind(endpoint);
        }
        return endpoint;
    }

    /** Returns the decided claims: none if nothing counts this request, or if the chain now waits. */
    @SuppressWarnings("ReferenceEquality")
    private List<Claim> decide(Endpoint endpoint, Exchange exchange, ResteasyReactiveRequestContext rest) {
        if (isPreflight(exchange.routing.request())
                || (endpoint.needsCaller() && !identification.identify(exchange, rest))) {
            return List.of();
        }
        List<Claim> group = claims.make(endpoint.charges(), exchange);
        CompletableFuture<Void> answer = claims.decide(group);
        if (answer == BucketStore.DONE) {
            return group;
        }
        exchange.undecided = group;
        rest.registerCompletionCallback(exchange);
        Chain.pause(rest);
        var _ = answer.whenComplete((_, failure) -> Chain.resume(rest, failure));
        return List.of();
    }

    private static boolean isPreflight(HttpServerRequest request) {
        return request.method().equals(HttpMethod.OPTIONS)
                && request.headers().contains(HttpHeaders.ORIGIN)
                && request.headers().contains(HttpHeaders.ACCESS_CONTROL_REQUEST_METHOD);
    }
}
