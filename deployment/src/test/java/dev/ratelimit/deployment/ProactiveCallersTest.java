package dev.ratelimit.deployment;

import io.quarkus.test.QuarkusUnitTest;
import org.junit.jupiter.api.extension.RegisterExtension;

class ProactiveCallersTest extends CallerCases {
    @RegisterExtension
    static final QuarkusUnitTest APP = Apps.with(SETTINGS, CallerCases.class);
}
