package dev.ratelimit.deployment;

import io.quarkus.test.QuarkusUnitTest;
import org.junit.jupiter.api.extension.RegisterExtension;

class RedisRootPolicyTest extends RootPolicyCases {
    @RegisterExtension
    static final QuarkusUnitTest APP = Apps.onRedis(SETTINGS, RootPolicyCases.class);
}
