package dev.ratelimit.runtime.store.local;

import dev.ratelimit.runtime.time.Clock;
import dev.ratelimit.store.BucketStore;
import dev.ratelimit.store.Operation;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/** Decides on the calling thread, under one lock for each key. A group locks its keys in the order of their hashes. */
public final class LocalStore implements BucketStore {
    private static final int TIDY_CALLS_PER_ROUND = 60;

    private final Clock clock;
    private final CellTable cells;
    private final UsageTable usage;
    private int nextToTidy;

    public LocalStore(Clock clock, int maxKeys, int maxUsageKeys) {
        this.clock = clock;
        this.cells = new CellTable(maxKeys);
        this.usage = new UsageTable(maxUsageKeys);
    }

    @Override
    public CompletableFuture<Void> apply(List<? extends Operation> group) {
        long now = clock.micros();
        Operation first = group.get(0);
        if (group.size() > 1) {
            applyTogether(group, now);
        } else if (first.kind().onUsage()) {
            applyToUsage(first, now);
        } else {
            Cell cell = cells.lock(first.key().fingerprint(), now);
            try {
                cell.carryOut(first, cell.fits(first, now), clock.toEpochMicros(now));
            } finally {
                cell.unlock();
            }
        }
        return DONE;
    }

    private void applyTogether(List<? extends Operation> group, long now) {
        lockFrom(group, lowestAbove(group, null), true, now);
    }

    /** Locks and examines on the way down, concludes on the way back. The stack stands in for a list of cells. */
    private boolean lockFrom(List<? extends Operation> group, @Nullable Operation next, boolean fitsSoFar, long now) {
        if (next == null) {
            return fitsSoFar;
        }
        Cell cell = cells.lock(next.key().fingerprint(), now);
        try {
            boolean fits = cell.fits(next, now) || next.shadow();
            boolean admitted = lockFrom(group, lowestAbove(group, next), fitsSoFar && fits, now);
            cell.carryOut(next, admitted, clock.toEpochMicros(now));
            return admitted;
        } finally {
            cell.unlock();
        }
    }

    private static @Nullable Operation lowestAbove(List<? extends Operation> group, @Nullable Operation floor) {
        Operation lowest = null;
        for (int i = 0; i < group.size(); i++) {
            long fingerprint = group.get(i).key().fingerprint();
            if ((floor == null || fingerprint > floor.key().fingerprint())
                    && (lowest == null || fingerprint < lowest.key().fingerprint())) {
                lowest = group.get(i);
            }
        }
        return lowest;
    }

    private void applyToUsage(Operation operation, long now) {
        if (operation.kind() == Operation.Kind.ADD_USAGE) {
            usage.add(operation.key(), operation.usage().getFirst(), instant(now));
        } else {
            operation.answer(usage.read(operation.key(), instant(now)));
        }
    }

    /** Drops idle full buckets from a sixtieth of the table. One thread calls it, once a second. */
    public void tidy() {
        long now = clock.micros();
        for (int i = Math.ceilDiv(cells.segments(), TIDY_CALLS_PER_ROUND); i > 0; i--) {
            cells.dropIdle(nextToTidy, now);
            nextToTidy = (nextToTidy + 1) % cells.segments();
        }
        usage.dropIdle(instant(now));
    }

    private Instant instant(long now) {
        return Instant.EPOCH.plus(clock.toEpochMicros(now), ChronoUnit.MICROS);
    }

    public int keys() {
        return cells.keys();
    }

    /** Buckets that were forgotten while still in use, to stay within the bound. */
    public long evictions() {
        return cells.evictions();
    }

    @Override
    public CompletableFuture<Void> clear() {
        cells.clear();
        usage.clear();
        return DONE;
    }

    @Override
    public boolean shared() {
        return false;
    }
}
