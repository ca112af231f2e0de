package dev.ratelimit.runtime.store.redis;

import io.vertx.core.Future;
import java.util.Set;

/** One master, named directly or found by the client through Sentinel. */
record SingleTopology(Node node) implements Topology {
    @Override
    public Node nodeFor(int partition) {
        return node;
    }

    @Override
    public Set<Node> masters() {
        return Set.of(node);
    }

    @Override
    public Future<?> started() {
        return node.connected();
    }

    @Override
    public void close() {
        node.close();
    }
}
