package dev.ratelimit.deployment;

import io.quarkus.test.QuarkusUnitTest;
import org.junit.jupiter.api.extension.RegisterExtension;

class LocalPoliciesTest extends PolicyCases {
    @RegisterExtension
    static final QuarkusUnitTest APP = Apps.with(SETTINGS, PolicyCases.class);
}
