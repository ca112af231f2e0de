package dev.ratelimit.runtime.endpoint;

import java.util.List;
import java.util.stream.Stream;

/** A resource method under one of its full paths, with what the locators on the way pass down. */
public record Reachable(String path, Endpoint endpoint) {
    /** Locators can lead in circles. */
    private static final int MAX_DEPTH = 4;

    public static List<Reachable> in(Endpoints endpoints) {
        return endpoints.all().stream()
                .filter(endpoint -> !endpoint.declared().subResource())
                .flatMap(endpoint -> new Reachable(endpoint.declared().classPath(), endpoint).follow(endpoints, 0))
                .toList();
    }

    private Stream<Reachable> follow(Endpoints endpoints, int depth) {
        DeclaredEndpoint declared = endpoint.declared();
        String here =
                ("/" + path + "/" + declared.methodPath()).replaceAll("/+", "/").replaceFirst("(?<=.)/$", "");
        if (!declared.httpMethod().isEmpty()) {
            return Stream.of(new Reachable(here, endpoint));
        }
        return declared.leadsTo().stream()
                .filter(_ -> depth < MAX_DEPTH)
                .flatMap(
                        next -> new Reachable(here, endpoints.get(next).behind(endpoint)).follow(endpoints, depth + 1));
    }
}
