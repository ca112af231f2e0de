package dev.ratelimit.runtime.devui;

import dev.ratelimit.runtime.decision.Claim;
import dev.ratelimit.runtime.decision.DecisionListener;
import dev.ratelimit.store.BucketKey;
import jakarta.inject.Singleton;
import java.util.LinkedHashMap;
import java.util.List;

/** The buckets that were drawn on last. */
@Singleton
public class RecentCallers implements DecisionListener {
    private static final int MAX_CALLERS = 50;

    private final LinkedHashMap<BucketKey, Claim> latest = new LinkedHashMap<>();

    @Override
    public synchronized void decided(Claim claim, boolean admitted) {
        latest.putFirst(claim.key(), claim);
        if (latest.size() > MAX_CALLERS) {
            latest.pollLastEntry();
        }
    }

    /** Each bucket's last claim, newest first. */
    synchronized List<Claim> claims() {
        return List.copyOf(latest.values());
    }
}
