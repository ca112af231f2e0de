package dev.ratelimit.runtime.endpoint;

import jakarta.inject.Singleton;
import java.util.List;

/** Carries the build's findings from static initialisation to start-up. An endpoint's number is its place here. */
@Singleton
public class Declarations {
    private volatile Findings findings = new Findings(List.of(), "/", "/q/");

    /**
     * What the build found. Both paths end with a slash.
     *
     * @param ownPath where Quarkus's own endpoints are
     */
    public record Findings(List<DeclaredEndpoint> endpoints, String rootPath, String ownPath) {}

    public Findings findings() {
        return findings;
    }

    public void declare(List<DeclaredEndpoint> endpoints, String rootPath, String ownPath) {
        findings = new Findings(endpoints, rootPath, ownPath);
    }
}
