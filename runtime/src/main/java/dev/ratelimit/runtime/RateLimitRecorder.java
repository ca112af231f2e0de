package dev.ratelimit.runtime;

import dev.ratelimit.runtime.endpoint.Declarations;
import io.quarkus.arc.runtime.BeanContainer;
import io.quarkus.runtime.ShutdownContext;
import io.quarkus.runtime.annotations.Recorder;
import io.vertx.core.Handler;
import io.vertx.ext.web.RoutingContext;
import org.jspecify.annotations.Nullable;

/** Carries the build's findings into the application, and starts the limiter. */
@Recorder
public class RateLimitRecorder {
    public void declare(BeanContainer beans, Declarations.Findings findings) {
        beans.beanInstance(Declarations.class).declare(findings);
    }

    public @Nullable Handler<RoutingContext> start(BeanContainer beans, ShutdownContext shutdown) {
        return beans.beanInstance(Lifecycle.class).start(shutdown);
    }
}
