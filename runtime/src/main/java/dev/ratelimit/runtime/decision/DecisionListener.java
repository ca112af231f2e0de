package dev.ratelimit.runtime.decision;

/** Hears of each request that a policy decided, on whichever thread got the answer. It must be quick. */
public interface DecisionListener {
    /**
     * Takes note.
     *
     * @param admitted whether the whole request was, which another policy may have prevented
     */
    void decided(Claim claim, boolean admitted);
}
