package dev.ratelimit.deployment;

import static io.restassured.RestAssured.given;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.quarkus.test.QuarkusDevModeTest;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Random;
import org.jboss.shrinkwrap.api.asset.StringAsset;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** The two pages in a real browser. It leaves screenshots in {@code target}. */
class DevUiTest {
    private static final String CALLERS = "qwc-rate-limit-callers";
    private static final String TEXT = "page.querySelector('table')?.innerText";
    private static final String MARKUP = "<img src=x onerror=alert(1)>";

    @RegisterExtension
    static final QuarkusDevModeTest APP = new QuarkusDevModeTest()
            .withApplicationRoot(jar -> jar.addClass(ShopResource.class)
                    .addAsResource(new StringAsset(Apps.QUIET + """
                    quarkus.dev-ui.allow-extension-management=false
                            quarkus.rate-limit.default-plan=free
                    quarkus.rate-limit.plans.free.limit=10/min
                    quarkus.rate-limit.plans.free.burst=20
                    quarkus.rate-limit.plans.pro.limit=600/min
                    quarkus.rate-limit.policies.exports.concurrent=2
                    quarkus.rate-limit.callers.nightly-sync.api-key=secret-one
                    quarkus.rate-limit.callers.storefront.api-key=secret-two
                    quarkus.rate-limit.callers.storefront.plan=pro
                    """), "application.properties"));

    @Test
    void showsEndpointsAndCallersAndResetsABucket() throws IOException {
        Random random = new Random(1);
        for (int minute = 0; minute < 24; minute++) {
            given().post("/v1/next-minute");
            Calls.statuses(
                    minute % 8 == 7 ? 30 : random.nextInt(6),
                    "/v1/orders",
                    _ -> given().header("X-API-Key", "secret-one"));
            Calls.statuses(4 + random.nextInt(6), "/v1/orders", _ -> given().header("X-API-Key", "secret-two"));
        }
        try (Browser browser = new Browser()) {
            for (String theme : List.of("light", "dark")) {
                browser.open("/q/dev-ui/quarkus-rate-limit/endpoints", theme);
                awaitText(
                        browser,
                        "qwc-rate-limit-endpoints",
                        "POST /v1/search",
                        "cost 5",
                        "free: 10/min, burst 20",
                        "2 at once");
                browser.screenshot("endpoints-" + theme);
                browser.open("/q/dev-ui/quarkus-rate-limit/callers", theme);
                awaitText(browser, CALLERS, "nightly-sync", "storefront", "600/min");
                browser.screenshot("callers-" + theme);
            }
            assertThat(browser.in(CALLERS, "[...page.querySelectorAll('.minute')].map(bar => bar.title)"))
                    .contains("20 admitted, 10 refused");

            given().header("Name", MARKUP).get("/v1/orders");
            awaitText(browser, CALLERS, MARKUP);
            assertThat(browser.in(CALLERS, "page.innerHTML")).doesNotContain("<img", "secret");

            String row = "[...page.querySelectorAll('tr')].find(row => row.innerText.includes('nightly-sync'))";
            browser.in(CALLERS, row + ".querySelector('vaadin-button').click()");
            await().until(() -> browser.in(CALLERS, row + ".querySelector('.balance').innerText")
                    .equals("10"));
        }
    }

    private static void awaitText(Browser browser, String component, String... parts) {
        await().atMost(Duration.ofSeconds(40))
                .untilAsserted(() -> assertThat(browser.in(component, TEXT)).contains(parts));
    }
}
