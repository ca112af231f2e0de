package dev.ratelimit.deployment;

import io.quarkus.test.QuarkusUnitTest;
import org.junit.jupiter.api.extension.RegisterExtension;

class RedisSlotsTest extends SlotCases {
    @RegisterExtension
    static final QuarkusUnitTest APP = Apps.onRedis(SETTINGS, SlotCases.class);
}
