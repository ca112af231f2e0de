package dev.ratelimit.deployment;

import static org.assertj.core.api.Assertions.assertThat;

import io.quarkus.test.QuarkusDevModeTest;
import org.jboss.shrinkwrap.api.asset.StringAsset;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

class LiveReloadTest {
    @RegisterExtension
    static final QuarkusDevModeTest APP = new QuarkusDevModeTest()
            .withApplicationRoot(jar -> jar.addClass(ReloadedResource.class)
                    .addAsResource(
                            new StringAsset(Apps.QUIET + "quarkus.rate-limit.limit=10/day\n"),
                            "application.properties"));

    @Test
    void annotationsAndLimitsHoldFromTheNextRequest() {
        assertThat(Calls.remaining("/reloaded")).isEqualTo("9");
        APP.modifySourceFile(ReloadedResource.class, source -> source.replace("cost = 1", "cost = 4"));
        assertThat(Calls.remaining("/reloaded")).isEqualTo("6");
        APP.modifyResourceFile("application.properties", settings -> settings.replace("10/day", "50/day"));
        assertThat(Calls.remaining("/reloaded")).isEqualTo("46");
    }
}
