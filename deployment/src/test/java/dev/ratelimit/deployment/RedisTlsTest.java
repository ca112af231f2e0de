package dev.ratelimit.deployment;

import static org.assertj.core.api.Assertions.assertThat;

import dev.ratelimit.Decision;
import dev.ratelimit.Quota;
import dev.ratelimit.RateLimiter;
import dev.ratelimit.testing.Loopback;
import dev.ratelimit.testing.RedisServer;
import dev.ratelimit.testing.Shell;
import io.quarkus.test.QuarkusUnitTest;
import jakarta.inject.Inject;
import java.io.File;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

class RedisTlsTest {
    private static final File CERTIFICATES = new File("target").getAbsoluteFile();
    private static final int TLS_PORT = Loopback.freePort();
    private static final RedisServer REDIS = RedisServer.stopped(
            "--tls-port",
            "" + TLS_PORT,
            "--tls-auth-clients",
            "no",
            "--requirepass",
            "p@ss/word",
            "--tls-cert-file",
            CERTIFICATES + "/redis.crt",
            "--tls-key-file",
            CERTIFICATES + "/redis.key");

    @RegisterExtension
    static final QuarkusUnitTest APP = Apps.with("""
            limit=1/day
            store=redis
            on-store-failure=deny
            redis.client-name=limits
            quarkus.redis.limits.hosts=rediss://localhost:%d
            quarkus.redis.limits.password=p@ss/word
            quarkus.redis.limits.tls-configuration-name=redis
            quarkus.tls.redis.hostname-verification-algorithm=HTTPS
            quarkus.tls.redis.trust-store.pem.certs=target/redis.crt
            """.formatted(TLS_PORT))
            .setBeforeAllCustomizer(RedisTlsTest::startRedis)
            .setAfterAllCustomizer(REDIS::close);

    private static void startRedis() {
        Shell.run(List.of(("openssl req -x509 -newkey rsa:2048 -nodes -days 2 -subj /CN=localhost "
                        + "-addext subjectAltName=DNS:localhost -keyout target/redis.key -out target/redis.crt")
                .split(" ", -1)));
        REDIS.start();
    }

    @Inject
    RateLimiter limiter;

    @Test
    void aNamedClientsTlsAndPasswordAreUsed() {
        Quota quota = limiter.quota("default", "key");
        assertThat(List.of(quota.acquire(), quota.acquire()))
                .noneMatch(Decision::storeUnavailable)
                .extracting(Decision::admitted)
                .containsExactly(true, false);
    }
}
