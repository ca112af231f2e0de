package dev.ratelimit.runtime.store.local;

import static java.util.Objects.requireNonNullElse;

import dev.ratelimit.Usage;
import dev.ratelimit.store.BucketKey;
import java.time.Duration;
import java.time.Instant;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.NavigableMap;
import java.util.TreeMap;

/** The last hour's usage for a bounded number of keys. Past the bound, the key that was quiet longest goes. */
final class UsageTable {
    private static final Duration KEPT = Duration.ofHours(1);

    private final int maxKeys;
    private final LinkedHashMap<Long, NavigableMap<Instant, Usage>> byKey = new LinkedHashMap<>();

    UsageTable(int maxKeys) {
        this.maxKeys = maxKeys;
    }

    synchronized void add(BucketKey key, Usage usage, Instant now) {
        NavigableMap<Instant, Usage> minutes = requireNonNullElse(byKey.get(key.fingerprint()), new TreeMap<>());
        minutes.merge(
                usage.minute(),
                usage,
                (a, b) -> new Usage(a.minute(), a.admitted() + b.admitted(), a.refused() + b.refused()));
        minutes.headMap(now.minus(KEPT), true).clear();
        byKey.putLast(key.fingerprint(), minutes);
        if (byKey.size() > maxKeys) {
            byKey.pollFirstEntry();
        }
    }

    synchronized List<Usage> read(BucketKey key, Instant now) {
        NavigableMap<Instant, Usage> minutes = byKey.get(key.fingerprint());
        return minutes == null
                ? List.of()
                : List.copyOf(minutes.tailMap(now.minus(KEPT), false).values());
    }

    synchronized void dropIdle(Instant now) {
        while (!byKey.isEmpty() && byKey.firstEntry().getValue().higherKey(now.minus(KEPT)) == null) {
            byKey.pollFirstEntry();
        }
    }

    synchronized void clear() {
        byKey.clear();
    }
}
