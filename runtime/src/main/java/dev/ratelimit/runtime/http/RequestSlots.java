package dev.ratelimit.runtime.http;

import dev.ratelimit.Slot;
import dev.ratelimit.runtime.decision.HeldSlot;
import io.vertx.ext.web.RoutingContext;
import java.util.ArrayList;
import java.util.List;
import org.jboss.resteasy.reactive.server.core.ResteasyReactiveRequestContext;
import org.jspecify.annotations.Nullable;

/**
 * Ends a request's slots when its work has ended. No single hook of Quarkus REST says when that is: completion misses
 * dropped streams and half-sent bodies, and the end of the connection comes while a method may still be running.
 */
final class RequestSlots {
    private static final String PROPERTY = "$RR$" + RequestSlots.class.getName();
    private static final long RECHECK_MILLIS = 50;

    private enum Method {
        NOT_STARTED,
        RUNNING,
        RETURNED
    }

    private final RoutingContext routing;
    private final List<HeldSlot> held = new ArrayList<>(2);
    private @Nullable ResteasyReactiveRequestContext rest;
    private Method method = Method.NOT_STARTED;
    private boolean released;

    RequestSlots(RoutingContext routing) {
        this.routing = routing;
        if (!routing.response().ended()) {
            routing.addEndHandler(_ -> connectionEnded());
        }
    }

    /** No map is consulted for a request that has no properties. */
    static @Nullable RequestSlots of(ResteasyReactiveRequestContext rest) {
        return (RequestSlots) rest.getProperty(PROPERTY);
    }

    synchronized void add(HeldSlot slot) {
        held.add(slot);
        // A grant can arrive after the client has left.
        if (released || routing.response().closed() || routing.response().ended()) {
            release();
        }
    }

    void follow(ResteasyReactiveRequestContext chain) {
        if (of(chain) == null) {
            synchronized (this) {
                rest = chain;
            }
            chain.setProperty(PROPERTY, this);
            chain.registerCompletionCallback(_ -> chainCompleted());
        }
    }

    /** Says whether the method may run, which it may not once its slots are gone. */
    synchronized boolean methodStarts() {
        method = Method.RUNNING;
        return !released;
    }

    synchronized void methodReturned() {
        method = Method.RETURNED;
    }

    /** A chain that completes with the response still open has handed the request on, as a reroute does. */
    private synchronized void chainCompleted() {
        rest = null;
        method = Method.NOT_STARTED;
        if (routing.response().ended() || routing.response().closed()) {
            release();
        }
    }

    private synchronized void connectionEnded() {
        if (released) {
            return;
        }
        if (isWorking()) {
            routing.vertx().setTimer(RECHECK_MILLIS, _ -> connectionEnded());
        } else {
            release();
        }
    }

    private boolean isWorking() {
        return rest != null
                && switch (method) {
                    case NOT_STARTED -> false;
                    case RUNNING -> true;
                    // Either a thread is writing the entity, or the application has yet to answer.
                    case RETURNED -> !rest.isSuspended() || rest.getAsyncResponse() != null;
                };
    }

    synchronized void release() {
        released = true;
        held.forEach(HeldSlot::release);
        held.clear();
    }

    /** Leaves these slots to the application. */
    synchronized Slot handOver(List<HeldSlot> slots) {
        held.removeAll(slots);
        slots.forEach(HeldSlot::handToApplication);
        return () -> slots.forEach(HeldSlot::release);
    }
}
