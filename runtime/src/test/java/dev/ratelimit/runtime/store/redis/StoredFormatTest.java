package dev.ratelimit.runtime.store.redis;

import static org.assertj.core.api.Assertions.assertThat;

import dev.ratelimit.Caller;
import dev.ratelimit.Quota;
import dev.ratelimit.Usage;
import dev.ratelimit.runtime.limiter.Engine;
import dev.ratelimit.testing.Engines;
import dev.ratelimit.testing.RedisServer;
import dev.ratelimit.testing.Shell;
import java.io.File;
import java.time.Instant;
import java.util.Map;
import org.junit.jupiter.api.Test;

/** Opens what stored format 1 left in Redis. The fixture never changes: a new format needs a migration and a fixture of its own. */
class StoredFormatTest extends RedisTest {
    private static final String SETTINGS = """
            store=redis
            usage.enabled=true
            default-plan=free
            burst-window=10s
            plans.free.limit=60/min
            plans.pro.limit=600/min
            plans.pro.burst=1200
            policies.tight.limit=60/min
            policies.tight.penalty=1
            policies.address.limit=7/min
            policies.address.per=ip
            policies.everyone.limit=1000000000/day
            policies.everyone.per=global
            policies.imports.concurrent=5
            policies.imports.per=attribute:workspace
            """;

    @Test
    void bucketsSlotsAndUsageOfFormat1AreReadWhole() {
        RedisServer redis = closing(RedisServer.started());
        Shell.run(new ProcessBuilder("redis-cli", "-p", "" + redis.port())
                .redirectInput(new File("src/test/resources/stored-format-1.redis")));
        RedisStore store =
                closing(new RedisStore(VERTX, standalone(redis.url()), "app", TIMEOUT, ScriptModelTest.onTestClock()));
        Engine limiter = closing(Engines.on(store, SETTINGS));
        Quota pro = limiter.quota("default", Caller.of("café").withPlan("pro"));

        for (Caller.Source source : Caller.Source.values()) {
            assertThat(limiter.quota("default", new Caller(source, "key", null, null, Map.of(), Map.of()))
                            .peek()
                            .remaining())
                    .isEqualTo(47);
        }
        assertThat(limiter.quota("address", "2001:db8::7").peek().remaining()).isEqualTo(4);
        assertThat(limiter.quota("everyone", "").peek().remaining()).isEqualTo(1);
        assertThat(limiter.quota("imports", "workspace").peek().remaining()).isEqualTo(3);
        assertThat(limiter.quota("tight", "key").acquire().retryAfterSeconds()).isEqualTo(12);
        assertThat(pro.usage()).containsExactly(new Usage(Instant.ofEpochSecond(1_800_000_000), 1, 0));

        redis.cli("INCRBY", "now", "9000000");
        assertThat(pro.acquire().remaining()).isEqualTo(-211);
        redis.cli("INCRBY", "now", "2000000");
        assertThat(pro.acquire().retryAfterSeconds()).isEqualTo(20);
    }
}
