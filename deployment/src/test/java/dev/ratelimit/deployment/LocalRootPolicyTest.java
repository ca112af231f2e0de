package dev.ratelimit.deployment;

import io.quarkus.test.QuarkusUnitTest;
import org.junit.jupiter.api.extension.RegisterExtension;

class LocalRootPolicyTest extends RootPolicyCases {
    @RegisterExtension
    static final QuarkusUnitTest APP = Apps.with(SETTINGS, RootPolicyCases.class);
}
