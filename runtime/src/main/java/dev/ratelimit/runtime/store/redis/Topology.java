package dev.ratelimit.runtime.store.redis;

import io.vertx.core.Future;
import java.util.Set;

/** Which node serves which partition. */
sealed interface Topology permits SingleTopology, ClusterTopology {
    Node nodeFor(int partition);

    /** The nodes that serve a partition. May be called from any thread. */
    Set<Node> masters();

    /** Completes, in success or failure, when the first attempt to reach Redis has ended. */
    Future<?> started();

    void close();
}
