package dev.ratelimit.sample.elido;

import jakarta.enterprise.context.ApplicationScoped;
import java.util.LinkedHashMap;
import java.util.List;

/** The newest links, in memory. */
@ApplicationScoped
class Links {
    private static final int MAX_LINKS = 100;

    private final LinkedHashMap<String, Link> bySlug = new LinkedHashMap<>();

    /** Returns false if the slug is taken. */
    synchronized boolean add(Link link) {
        boolean added = bySlug.putIfAbsent(link.slug(), link) == null;
        if (bySlug.size() > MAX_LINKS) {
            bySlug.pollFirstEntry();
        }
        return added;
    }

    synchronized List<Link> all() {
        return List.copyOf(bySlug.values());
    }
}
