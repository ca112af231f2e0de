package dev.ratelimit.runtime.http;

import io.vertx.ext.web.RoutingContext;
import java.util.Arrays;
import java.util.List;
import org.jboss.resteasy.reactive.common.model.ResourceClass;
import org.jboss.resteasy.reactive.server.core.ResteasyReactiveRequestContext;
import org.jboss.resteasy.reactive.server.model.HandlerChainCustomizer;
import org.jboss.resteasy.reactive.server.model.ServerResourceMethod;
import org.jboss.resteasy.reactive.server.spi.ServerRestHandler;
import org.jspecify.annotations.Nullable;

/**
 * Tells the filter which endpoint matched, and a request's slots whether its method is running. Every endpoint has
 * these, since a path policy's slots are not known to the build.
 */
public record EndpointHooks(int number, boolean limited) implements HandlerChainCustomizer {
    @Override
    public List<ServerRestHandler> handlers(Phase phase, ResourceClass type, @Nullable ServerResourceMethod method) {
        boolean leaf = method != null && !method.isResourceLocator();
        return switch (phase) {
            case AFTER_MATCH -> List.of(this::matched);
            case BEFORE_METHOD_INVOKE -> leaf ? List.of(EndpointHooks::beforeMethod) : List.of();
            case AFTER_METHOD_INVOKE -> leaf ? List.of(EndpointHooks::afterMethod) : List.of();
            default -> List.of();
        };
    }

    private void matched(ResteasyReactiveRequestContext rest) {
        RoutingContext routing = Chain.routingOf(rest);
        Exchange exchange = limited ? Exchange.of(routing) : Exchange.find(routing);
        if (exchange != null) {
            int[] earlier = rest.equals(exchange.rest) ? exchange.matched : Exchange.NOTHING;
            exchange.rest = rest;
            exchange.matched = Arrays.copyOf(earlier, earlier.length + 1);
            exchange.matched[earlier.length] = number;
            if (exchange.slots != null) {
                exchange.slots.follow(rest);
            }
        }
    }

    private static void beforeMethod(ResteasyReactiveRequestContext rest) {
        RequestSlots slots = RequestSlots.of(rest);
        if (slots != null && !slots.methodStarts()) {
            Chain.stop(rest);
        }
    }

    private static void afterMethod(ResteasyReactiveRequestContext rest) {
        RequestSlots slots = RequestSlots.of(rest);
        if (slots != null) {
            slots.methodReturned();
        }
    }
}
