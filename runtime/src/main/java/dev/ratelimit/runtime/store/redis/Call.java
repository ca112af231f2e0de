package dev.ratelimit.runtime.store.redis;

import dev.ratelimit.store.Operation;
import java.util.List;
import java.util.concurrent.CompletableFuture;

/** A group of operations on its way to Redis. It is made on the caller's thread. */
final class Call {
    final List<? extends Operation> group;
    final String[] keys;
    final int partition;
    final CompletableFuture<Void> done = new CompletableFuture<>();

    Call(List<? extends Operation> group, KeyLayout layout, int partition) {
        this.group = group;
        this.partition = partition;
        this.keys = new String[group.size()];
        for (int i = 0; i < keys.length; i++) {
            keys[i] = layout.nameOf(group.get(i));
        }
    }

    /** Its cost to Redis, in rate operations. */
    int weight() {
        int weight = 0;
        for (int i = 0; i < group.size(); i++) {
            Operation.Kind kind = group.get(i).kind();
            weight += kind == Operation.Kind.READ_USAGE ? 32 : kind.onSlots() || kind.onUsage() ? 4 : 1;
        }
        return weight;
    }
}
