package dev.ratelimit.runtime.store;

import dev.ratelimit.store.BucketStore;
import dev.ratelimit.store.Operation;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;

/**
 * Decides a group that no single call can: part by part, giving back what was taken if a later part refuses. For that
 * moment a bucket holds too much, so this may refuse a little early but never admits too much.
 */
public final class InTurn {
    private InTurn() {}

    /** Splits the group where {@code partOf} differs. All operations of a part have the same route. */
    public static <O extends RoutedOperation> CompletableFuture<Void> apply(
            List<O> group, Function<O, Object> partOf, Function<O, Route> routeOf) {
        if (isOnePart(group, partOf)) {
            return routeOf.apply(group.get(0)).apply(group);
        }
        Map<Object, List<O>> parts = new LinkedHashMap<>();
        for (O operation : group) {
            parts.computeIfAbsent(partOf.apply(operation), _ -> new ArrayList<>())
                    .add(operation);
        }
        List<O> taken = new ArrayList<>();
        CompletableFuture<Void> turn = BucketStore.DONE;
        for (List<O> part : parts.values()) {
            turn = turn.thenCompose(_ -> {
                if (!RoutedOperation.admitted(group)) {
                    // Still asked, since one of these may have the longest wait.
                    part.forEach(Operation::withhold);
                }
                return routeOf.apply(part.getFirst()).apply(part).thenRun(() -> settle(part, taken, routeOf));
            });
        }
        return turn;
    }

    private static <O extends RoutedOperation> void settle(List<O> part, List<O> taken, Function<O, Route> routeOf) {
        if (RoutedOperation.admitted(part)) {
            part.stream().filter(RoutedOperation::took).forEach(taken::add);
            return;
        }
        for (O operation : taken) {
            Operation.Kind undo = operation.kind().onSlots() ? Operation.Kind.RELEASE_SLOT : Operation.Kind.ADJUST;
            routeOf.apply(operation).send(operation.followUp(undo, -operation.amount()));
            operation.show(-operation.amount());
        }
        taken.clear();
    }

    private static <O> boolean isOnePart(List<O> group, Function<O, Object> partOf) {
        for (int i = 1; i < group.size(); i++) {
            if (!partOf.apply(group.get(i)).equals(partOf.apply(group.get(0)))) {
                return false;
            }
        }
        return true;
    }
}
