package dev.ratelimit.runtime.store.redis;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.ratelimit.runtime.store.RedisStoreOpener;
import dev.ratelimit.store.BucketStore;
import io.quarkus.proxy.ProxyConfigurationRegistry;
import io.quarkus.redis.client.RedisOptionsCustomizer;
import io.quarkus.redis.runtime.client.VertxRedisClientFactory;
import io.quarkus.redis.runtime.client.config.RedisClientConfig;
import io.quarkus.redis.runtime.client.config.RedisConfig;
import io.quarkus.tls.TlsConfigurationRegistry;
import io.vertx.core.Vertx;
import io.vertx.redis.client.RedisOptions;
import jakarta.inject.Singleton;
import java.time.Duration;
import java.util.concurrent.atomic.AtomicReference;
import org.jspecify.annotations.Nullable;

/** Opens the Redis store with the settings of a Quarkus Redis client. A bean only if the application has Redis. */
@Singleton
public class RedisStores implements RedisStoreOpener {
    // Quarkus turns its configuration into options only on the way to a client, but shows them to customizers.
    private static final ScopedValue<AtomicReference<RedisOptions>> CAPTURED = ScopedValue.newInstance();

    private final Vertx vertx;
    private final RedisConfig config;
    private final TlsConfigurationRegistry tls;
    private final ProxyConfigurationRegistry proxies;
    private @Nullable RedisStore opened;

    RedisStores(Vertx vertx, RedisConfig config, TlsConfigurationRegistry tls, ProxyConfigurationRegistry proxies) {
        this.vertx = vertx;
        this.config = config;
        this.tls = tls;
        this.proxies = proxies;
    }

    @Override
    public BucketStore open(@Nullable String clientName, String keyPrefix, Duration timeout) {
        String name = requireNonNullElse(clientName, RedisConfig.DEFAULT_CLIENT_NAME);
        RedisClientConfig client = config.clients().get(name);
        if (client == null
                || (client.hosts().isEmpty() && client.hostsProviderName().isEmpty())) {
            throw new IllegalArgumentException("Redis has no address; set "
                    + RedisConfig.getPropertyName(name, RedisConfig.HOSTS) + "=redis://localhost:6379");
        }
        AtomicReference<RedisOptions> options = new AtomicReference<>();
        ScopedValue.where(CAPTURED, options)
                .run(() -> VertxRedisClientFactory.create(name, vertx, client, tls, proxies)
                        .close());
        opened = new RedisStore(vertx, meteredAs("rate-limit", requireNonNull(options.get())), keyPrefix, timeout);
        return opened;
    }

    /** Keeps a client's meters apart from those of the application's own. */
    private static RedisOptions meteredAs(String name, RedisOptions options) {
        options.getNetClientOptions().setMetricsName("redis|" + name);
        return options.setPoolName(name);
    }

    @Override
    public void close() {
        if (opened != null) {
            opened.close();
        }
    }

    /** A bean of its own, since Quarkus asks for customizers before Vert.x can be injected. */
    @Singleton
    public static class Capture implements RedisOptionsCustomizer {
        @Override
        public void customize(String clientName, RedisOptions options) {
            if (CAPTURED.isBound()) {
                // The first client of a name gets its gauges, and this one never connects.
                CAPTURED.get().set(meteredAs("rate-limit-settings", options));
            }
        }
    }
}
