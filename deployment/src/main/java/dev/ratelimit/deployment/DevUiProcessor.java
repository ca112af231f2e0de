package dev.ratelimit.deployment;

import dev.ratelimit.runtime.devui.RateLimitPages;
import dev.ratelimit.runtime.devui.RecentCallers;
import io.quarkus.arc.deployment.AdditionalBeanBuildItem;
import io.quarkus.deployment.IsLocalDevelopment;
import io.quarkus.deployment.annotations.BuildStep;
import io.quarkus.deployment.annotations.BuildSteps;
import io.quarkus.devui.spi.JsonRPCProvidersBuildItem;
import io.quarkus.devui.spi.page.CardPageBuildItem;
import io.quarkus.devui.spi.page.Page;

/** The Dev UI card. */
@BuildSteps(onlyIf = IsLocalDevelopment.class)
class DevUiProcessor {
    @BuildStep
    CardPageBuildItem card() {
        CardPageBuildItem card = new CardPageBuildItem();
        card.addPage(Page.webComponentPageBuilder()
                .title("Endpoints")
                .componentLink("qwc-rate-limit-endpoints.js")
                .icon("font-awesome-solid:gauge-high"));
        card.addPage(Page.webComponentPageBuilder()
                .title("Callers")
                .componentLink("qwc-rate-limit-callers.js")
                .icon("font-awesome-solid:chart-column"));
        return card;
    }

    @BuildStep
    JsonRPCProvidersBuildItem pages() {
        return new JsonRPCProvidersBuildItem(RateLimitPages.class);
    }

    @BuildStep
    AdditionalBeanBuildItem recentCallers() {
        return AdditionalBeanBuildItem.unremovableOf(RecentCallers.class);
    }
}
