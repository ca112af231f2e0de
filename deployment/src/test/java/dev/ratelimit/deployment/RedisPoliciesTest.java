package dev.ratelimit.deployment;

import io.quarkus.test.QuarkusUnitTest;
import org.junit.jupiter.api.extension.RegisterExtension;

class RedisPoliciesTest extends PolicyCases {
    @RegisterExtension
    static final QuarkusUnitTest APP = Apps.onRedis(SETTINGS, PolicyCases.class);
}
