package dev.ratelimit.runtime;

import dev.ratelimit.runtime.text.Spelling;
import io.smallrye.common.annotation.Identifier;
import jakarta.enterprise.inject.Instance;
import java.lang.annotation.Annotation;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Supplier;

/** Finds the application's stores and formats by the name that a setting gives. */
final class NamedBeans {
    private NamedBeans() {}

    static <T> Map<String, Supplier<T>> of(Instance<T> beans) {
        Map<String, Supplier<T>> byName = new TreeMap<>();
        for (Instance.Handle<T> handle : beans.handles()) {
            if (handle.getBean().getName() != null) {
                byName.put(Spelling.keyword(handle.getBean().getName()), handle::get);
            }
            for (Annotation qualifier : handle.getBean().getQualifiers()) {
                if (qualifier instanceof Identifier identifier) {
                    byName.put(Spelling.keyword(identifier.value()), handle::get);
                }
            }
        }
        return byName;
    }
}
