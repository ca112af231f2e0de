package dev.ratelimit.runtime.store.local;

import dev.ratelimit.runtime.time.Clock;
import dev.ratelimit.store.BucketStore;
import dev.ratelimit.store.BucketStoreContract;

class LocalStoreTest extends BucketStoreContract {
    private final LocalStore store = new LocalStore(new Clock(), 1000, 1000);

    @Override
    protected BucketStore store() {
        return store;
    }
}
