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
 * dropped streams and half-sent bodies, the end of the connection comes while a method may still be running, and a
 * response that the server resets calls nothing at all. So besides the hooks, a timer looks.
 */
final class RequestSlots {
    private static final String PROPERTY = "$RR$" + RequestSlots.class.getName();
    private static final long CHECK_MILLIS = 250;

    private enum Method {
        NOT_STARTED,
        RUNNING,
        RETURNED
    }

    private final RoutingContext routing;
    private final List<HeldSlot> held = new ArrayList<>(2);
    private final long timer;
    private @Nullable ResteasyReactiveRequestContext rest;
    private Method method = Method.NOT_STARTED;
    private boolean released;

    RequestSlots(RoutingContext routing) {
        this.routing = routing;
        this.timer = routing.vertx().setPeriodic(CHECK_MILLIS, _ -> releaseIfDone());
        if (!routing.response().ended()) {
            routing.addEndHandler(_ -> releaseIfDone());
        }
    }

    /** No map is consulted for a request that has no properties. */
    static @Nullable RequestSlots of(ResteasyReactiveRequestContext rest) {
        return (RequestSlots) rest.getProperty(PROPERTY);
    }

    void add(HeldSlot slot) {
        // A grant can arrive after the client has left.
        boolean over = isOver();
        synchronized (this) {
            held.add(slot);
            if (released || over) {
                release();
            }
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
    private void chainCompleted() {
        synchronized (this) {
            rest = null;
            method = Method.NOT_STARTED;
        }
        releaseIfDone();
    }

    // The response has a lock of its own, and calls release() under it, so it is asked outside this one.
    private void releaseIfDone() {
        if (isOver()) {
            synchronized (this) {
                if (!isWorking()) {
                    release();
                }
            }
        }
    }

    private boolean isOver() {
        return routing.response().ended() || routing.response().closed();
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
        routing.vertx().cancelTimer(timer);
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
