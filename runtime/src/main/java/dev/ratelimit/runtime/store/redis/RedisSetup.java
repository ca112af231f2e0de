package dev.ratelimit.runtime.store.redis;

import io.vertx.core.Context;
import io.vertx.redis.client.RedisOptions;
import java.time.Duration;

/** What every part of the Redis store needs: its event loop, the client's options, the script and the deadline. */
record RedisSetup(Context context, RedisOptions options, Script script, Duration timeout) {
    /** Runs a task on the store's event loop, from which this must be called. */
    void after(long millis, Runnable task) {
        context.owner().setTimer(Math.max(1, millis), _ -> task.run());
    }
}
