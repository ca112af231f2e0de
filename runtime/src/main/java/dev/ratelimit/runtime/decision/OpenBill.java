package dev.ratelimit.runtime.decision;

import dev.ratelimit.Bill;
import dev.ratelimit.Rate;
import dev.ratelimit.store.Operation;

/** What an admitted claim has been charged so far. Refunds, late charges and settlements all move it. */
public final class OpenBill implements Bill {
    private final Claim claim;
    private long charged;
    private boolean settled;

    public OpenBill(Claim claim) {
        this.claim = claim;
        this.charged = claim.took() ? claim.amount() : 0;
    }

    @Override
    public synchronized void settle(long cost) {
        if (cost < 0 || cost > Rate.MAX_PERMITS) {
            throw new IllegalArgumentException("a request costs 0 to " + Rate.MAX_PERMITS + " permits, not " + cost);
        }
        settled = true;
        // A shadow policy that would have refused must not count the work that it let through.
        if (cost != charged && claim.hasBalance() && claim.fits()) {
            claim.route().send(claim.followUp(Operation.Kind.ADJUST, cost - charged));
            claim.show(cost - charged);
            charged = cost;
        }
    }

    /** Charges the annotation's cost, unless the application has named one. */
    public synchronized void chargeIfUnsettled() {
        if (!settled) {
            settle(claim.amount());
        }
    }
}
