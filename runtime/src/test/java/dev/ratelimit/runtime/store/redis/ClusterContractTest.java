package dev.ratelimit.runtime.store.redis;

import dev.ratelimit.store.BucketStore;
import dev.ratelimit.store.BucketStoreContract;
import dev.ratelimit.testing.RedisCluster;
import org.junit.jupiter.api.AutoClose;

class ClusterContractTest extends BucketStoreContract {
    @AutoClose
    private static final RedisCluster CLUSTER = RedisCluster.started();

    @AutoClose
    private final RedisStore store =
            new RedisStore(RedisTest.VERTX, RedisTest.cluster(CLUSTER), "app", RedisTest.TIMEOUT);

    @Override
    protected BucketStore store() {
        return store;
    }
}
