package dev.ratelimit.runtime.store;

/** Times the calls to stores other than the local one. */
public interface StoreWatcher {
    StoreWatcher NONE = new StoreWatcher() {};

    /** Returns the value to pass to {@link #finish}. */
    default long start() {
        return 0;
    }

    default void finish(String store, long start, boolean failed) {}
}
