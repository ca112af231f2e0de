package dev.ratelimit.runtime.client;

import jakarta.inject.Singleton;
import java.util.List;

/** Carries the REST clients that the build found from static initialisation to start-up. */
@Singleton
public class ClientDeclarations {
    volatile List<DeclaredClient> clients = List.of();

    boolean has(Class<?> type) {
        return clients.stream().anyMatch(client -> client.type().equals(type.getName()));
    }
}
