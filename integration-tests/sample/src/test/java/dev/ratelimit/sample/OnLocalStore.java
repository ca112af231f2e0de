package dev.ratelimit.sample;

import io.quarkus.test.common.QuarkusTestResourceLifecycleManager;
import java.util.HashMap;
import java.util.Map;

/** Puts the service behind a proxy, so that each test can come from an address of its own. */
public class OnLocalStore implements QuarkusTestResourceLifecycleManager {
    @Override
    public Map<String, String> start() {
        return new HashMap<>(Map.of("quarkus.http.proxy.proxy-address-forwarding", "true"));
    }

    @Override
    public void stop() {}
}
