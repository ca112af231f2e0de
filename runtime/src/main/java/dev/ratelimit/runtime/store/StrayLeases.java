package dev.ratelimit.runtime.store;

import dev.ratelimit.store.BucketStore;
import dev.ratelimit.store.Operation;
import dev.ratelimit.store.Operation.Kind;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;

/**
 * Leases that a store may hold for nobody: a release failed, or a take that was given up on ran after all. Unlike a
 * charge a release is safe to repeat, so it is sent again, and a short outage does not cost a whole lease.
 */
final class StrayLeases {
    private static final int MAX_LEASES = 10_000;

    private final BucketStore store;
    private final Deque<Operation> releases = new ArrayDeque<>();

    StrayLeases(BucketStore store) {
        this.store = store;
    }

    /** Past the bound the latest takes go first, since those of an outage that was known were never sent. */
    synchronized void note(Operation failed) {
        if (failed.kind() == Kind.RELEASE_SLOT) {
            releases.addFirst(releaseOf(failed));
        } else if (failed.kind() == Kind.TAKE_SLOT) {
            releases.addLast(releaseOf(failed));
        }
        if (releases.size() > MAX_LEASES) {
            releases.removeLast();
        }
    }

    void release() {
        for (Operation release : store.available() ? takeAll() : List.<Operation>of()) {
            var _ = store.apply(List.of(release)).exceptionally(_ -> {
                note(release);
                return null;
            });
        }
    }

    private synchronized List<Operation> takeAll() {
        List<Operation> all = List.copyOf(releases);
        releases.clear();
        return all;
    }

    private static Operation releaseOf(Operation operation) {
        return new Operation(Kind.RELEASE_SLOT, operation.key(), operation.lease(), false);
    }
}
