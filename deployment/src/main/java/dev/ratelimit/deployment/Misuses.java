package dev.ratelimit.deployment;

import jakarta.enterprise.inject.spi.DeploymentException;
import java.util.Set;
import java.util.TreeSet;
import org.jboss.jandex.AnnotationTarget;
import org.jboss.jandex.MethodInfo;

/** Gathers the wrong annotations, so that one failed build lists them all. */
final class Misuses {
    private final Set<String> problems = new TreeSet<>();

    void report(AnnotationTarget target, String problem) {
        problems.add(placeOf(target) + ": " + problem);
    }

    static String placeOf(AnnotationTarget target) {
        return target instanceof MethodInfo method
                ? method.declaringClass().name() + "#" + method.name()
                : target.asClass().name().toString();
    }

    void failIfAny() {
        if (!problems.isEmpty()) {
            throw new DeploymentException("Rate limit annotations are misused:\n- " + String.join("\n- ", problems));
        }
    }
}
