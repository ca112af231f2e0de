package dev.ratelimit.sample;

import static org.awaitility.Awaitility.await;

import dev.ratelimit.testing.Service;
import java.io.UncheckedIOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.LongAdder;
import java.util.concurrent.locks.LockSupport;

/** Three instances under mixed load, which keeps note of every answer that should not have been given. */
final class Fleet implements AutoCloseable {
    static final int INSTANCES = 3;
    static final int LIMIT = 30;
    private static final int WORKERS = 6;
    private static final List<String> PATHS = List.of(
            "/v1/links",
            "/v1/clips",
            "/v1/clips/missing",
            "/oauth2/token",
            "/v1/status",
            "/v1/analytics/timeseries?interval=second");

    final List<Service> instances = new CopyOnWriteArrayList<>();
    final Set<String> faults = ConcurrentHashMap.newKeySet();
    final LongAdder requests = new LongAdder();
    private final String settings;
    private final Set<Service> killed = ConcurrentHashMap.newKeySet();
    private final AtomicInteger probes = new AtomicInteger();
    private final List<Thread> workers = new ArrayList<>();
    private volatile boolean loading = true;

    Fleet(String redisSettings) {
        settings = """
                store=redis
                lease-time=3s
                usage.enabled=false
                anonymous-plan=probe
                plans.probe.limit=%d/min
                quarkus.http.proxy.proxy-address-forwarding=true
                """.formatted(LIMIT) + redisSettings;
        for (int i = 0; i < INSTANCES; i++) {
            instances.add(Sample.start(settings));
        }
        for (int i = 0; i < WORKERS; i++) {
            Random random = new Random(i);
            workers.add(Thread.ofVirtual().start(() -> load(random)));
        }
    }

    private void load(Random random) {
        while (loading) {
            Service service = instances.get(random.nextInt(INSTANCES));
            try {
                int status = random.nextInt(20) == 0
                        ? Sample.startImport(service, 1)
                        : Service.send(service.request(PATHS.get(random.nextInt(PATHS.size())))
                                        .timeout(Duration.ofSeconds(10))
                                        .header("X-Forwarded-For", "198.51.100." + random.nextInt(200))
                                        .header("X-API-Key", random.nextBoolean() ? "demo-pro" : "unknown"))
                                .statusCode();
                requests.increment();
                if (status >= 500) {
                    faults.add("status " + status);
                }
            } catch (UncheckedIOException e) {
                if (!killed.contains(service)) {
                    faults.add(e.toString());
                }
            }
            LockSupport.parkNanos(TimeUnit.MILLISECONDS.toNanos(2));
        }
    }

    /** Floods all instances as a caller that none of them has seen. */
    Flood probe() {
        String address = "2001:db8:%x::1".formatted(probes.incrementAndGet());
        return Flood.of(
                20 * LIMIT,
                30,
                i -> instances.get(i % INSTANCES).request("/v1/links").header("X-Forwarded-For", address));
    }

    boolean allReachRedis() {
        return instances.stream()
                .noneMatch(service -> service.get("/q/health").body().contains("unavailable"));
    }

    void killAndReplace(int instance) {
        Service victim = instances.get(instance);
        killed.add(victim);
        victim.kill();
        instances.set(instance, Sample.start(settings));
    }

    void stopLoad() {
        loading = false;
        await().atMost(Duration.ofSeconds(40)).until(() -> workers.stream().noneMatch(Thread::isAlive));
    }

    @Override
    public void close() {
        loading = false;
        instances.forEach(Service::close);
    }
}
