package dev.ratelimit.runtime.store.local;

import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Predicate;
import org.jboss.logging.Logger;
import org.jspecify.annotations.Nullable;

/**
 * A bounded map from fingerprints to cells.
 *
 * <p>It is split into segments of about a thousand keys, each an open-addressed array that is read without a lock.
 * Adding a key takes the segment's monitor. Nothing is removed in place: a sweep marks cells as dropped and swaps in a
 * new array, so a reader of the old one fails to lock the cell and comes to the monitor. A sweep never waits for a
 * cell, so a thread may hold cells while it adds another. The longest pause is the sweep of one segment.
 */
final class CellTable {
    private static final Logger LOG = Logger.getLogger(LocalStore.class);
    private static final int KEYS_PER_SEGMENT = 512;
    private static final int MIN_CAPACITY = 8;
    private static final int EVICTED_AT_ONCE = 8;

    /** A full bucket stays this long, so that a steady caller's is not dropped and made again for each request. */
    private static final long IDLE_MICROS = 10_000_000;

    private static final VarHandle CELLS = MethodHandles.arrayElementVarHandle(Cell[].class);

    private final int maxKeys;
    private final Segment[] segments;
    private final AtomicInteger keys = new AtomicInteger();
    private final AtomicLong evictions = new AtomicLong();

    CellTable(int maxKeys) {
        this.maxKeys = maxKeys;
        this.segments = new Segment[Integer.highestOneBit(Math.clamp(maxKeys / KEYS_PER_SEGMENT, 1, 1 << 14))];
        Arrays.setAll(segments, _ -> new Segment());
    }

    /** Returns the key's cell, locked. */
    Cell lock(long fingerprint, long now) {
        Segment segment = segments[(int) (fingerprint >>> 40) & (segments.length - 1)];
        Cell cell = segment.find(fingerprint);
        return cell != null && cell.lock() ? cell : segment.lockOrAdd(fingerprint, now);
    }

    int segments() {
        return segments.length;
    }

    void dropIdle(int segment, long now) {
        segments[segment].dropIdle(now);
    }

    void clear() {
        for (Segment segment : segments) {
            segment.sweep(_ -> true);
        }
    }

    int keys() {
        return keys.get();
    }

    long evictions() {
        return evictions.get();
    }

    private final class Segment {
        private volatile Cell[] cells = new Cell[MIN_CAPACITY];
        private int size;

        @Nullable
        Cell find(long fingerprint) {
            Cell[] table = cells;
            for (int i = (int) fingerprint; ; i++) {
                Cell cell = (Cell) CELLS.getAcquire(table, i & (table.length - 1));
                if (cell == null || cell.fingerprint == fingerprint) {
                    return cell;
                }
            }
        }

        Cell lockOrAdd(long fingerprint, long now) {
            while (true) {
                Cell cell;
                synchronized (this) {
                    cell = find(fingerprint);
                    if (cell == null) {
                        return add(fingerprint, now);
                    }
                }
                // Outside the monitor: the cell's holder may be waiting for it.
                if (cell.lock()) {
                    return cell;
                }
            }
        }

        private Cell add(long fingerprint, long now) {
            if (keys.incrementAndGet() > maxKeys) {
                makeRoom(now);
            }
            if (2 * (size + 1) > cells.length) {
                dropIdle(now);
                rebuild(present());
            }
            Cell cell = new Cell(fingerprint);
            place(cells, cell);
            size++;
            return cell;
        }

        synchronized void dropIdle(long now) {
            sweep(cell -> !cell.holdsSlots() && now - cell.updatedAt() > IDLE_MICROS && cell.shareUsed(now) == 0);
        }

        /** Drops every full bucket, and then the least used until an eighth of the segment is free. */
        private void makeRoom(long now) {
            // Read without the locks, since this only picks the cut. Each cell is judged again under its lock.
            double[] shares = present().stream()
                    .filter(cell -> !cell.holdsSlots())
                    .mapToDouble(cell -> cell.shareUsed(now))
                    .sorted()
                    .toArray();
            if (shares.length == 0) {
                return;
            }
            double cut = shares[shares.length / EVICTED_AT_ONCE];
            long below = Arrays.stream(shares).filter(share -> share < cut).count();
            AtomicLong tiesLeft = new AtomicLong(shares.length / EVICTED_AT_ONCE + 1 - below);
            sweep(cell -> {
                double share = cell.shareUsed(now);
                if (cell.holdsSlots()
                        || share > cut
                        || (share == cut && share > 0 && tiesLeft.getAndDecrement() <= 0)) {
                    return false;
                }
                if (share > 0 && evictions.getAndIncrement() == 0) {
                    LOG.warnf(
                            "The local store has reached %d keys and now forgets the least used buckets. "
                                    + "Raise quarkus.rate-limit.local.max-keys if these are real callers",
                            maxKeys);
                }
                return true;
            });
        }

        synchronized void sweep(Predicate<Cell> droppable) {
            List<Cell> kept = new ArrayList<>(size);
            for (Cell cell : present()) {
                if (!cell.tryLock()) {
                    kept.add(cell);
                } else if (droppable.test(cell)) {
                    cell.drop();
                } else {
                    cell.unlock();
                    kept.add(cell);
                }
            }
            if (kept.size() < size) {
                keys.addAndGet(kept.size() - size);
                rebuild(kept);
            }
        }

        private List<Cell> present() {
            List<Cell> present = new ArrayList<>(size);
            for (Cell cell : cells) {
                if (cell != null) {
                    present.add(cell);
                }
            }
            return present;
        }

        /** Leaves the array at most half full after one more key. */
        private void rebuild(List<Cell> kept) {
            Cell[] table = new Cell[Math.max(MIN_CAPACITY, Integer.highestOneBit(kept.size()) * 4)];
            for (Cell cell : kept) {
                place(table, cell);
            }
            size = kept.size();
            cells = table;
        }

        private static void place(Cell[] table, Cell cell) {
            int i = (int) cell.fingerprint & (table.length - 1);
            while (table[i] != null) {
                i = (i + 1) & (table.length - 1);
            }
            CELLS.setRelease(table, i, cell);
        }
    }
}
