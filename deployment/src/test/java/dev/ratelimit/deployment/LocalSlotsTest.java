package dev.ratelimit.deployment;

import io.quarkus.test.QuarkusUnitTest;
import org.junit.jupiter.api.extension.RegisterExtension;

class LocalSlotsTest extends SlotCases {
    @RegisterExtension
    static final QuarkusUnitTest APP = Apps.with(SETTINGS, SlotCases.class);
}
