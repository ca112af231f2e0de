package dev.ratelimit.runtime.client;

import io.quarkus.arc.runtime.BeanContainer;
import io.quarkus.runtime.annotations.Recorder;
import java.util.List;

/** Carries the build's findings about REST clients into the application. */
@Recorder
public class ClientRecorder {
    public void declare(BeanContainer beans, List<DeclaredClient> clients) {
        beans.beanInstance(ClientDeclarations.class).clients = clients;
    }
}
