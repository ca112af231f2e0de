package dev.ratelimit.runtime.config;

import io.smallrye.config.ConfigSourceInterceptor;
import io.smallrye.config.ConfigSourceInterceptorContext;
import io.smallrye.config.ConfigValue;
import io.smallrye.config.Priorities;
import jakarta.annotation.Priority;
import java.util.Iterator;
import java.util.LinkedHashSet;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Finds two kinds of setting that SmallRye Config would pass over: the first of a file that was saved with a byte order
 * mark, and a caller's in an environment variable, which has no dash for the prefix.
 */
@Priority(Priorities.LIBRARY) // below profiles, which may stand between the mark and the prefix
public final class HiddenNames implements ConfigSourceInterceptor {
    private static final long serialVersionUID = 1;
    private static final String MARK = "\ufeff";
    private static final String CALLERS = RateLimitConfig.PREFIX + ".callers.";
    private static final String CALLERS_IN_ENVIRONMENT = CALLERS.replace('-', '.');

    @Override
    public @Nullable ConfigValue getValue(ConfigSourceInterceptorContext sources, String name) {
        ConfigValue plain = sources.proceed(name);
        ConfigValue marked = name.contains(RateLimitConfig.PREFIX) ? sources.proceed(MARK + name) : null;
        if (marked != null && (plain == null || marked.getSourceOrdinal() > plain.getSourceOrdinal())) {
            return marked.withName(name);
        }
        return plain;
    }

    @Override
    public Iterator<String> iterateNames(ConfigSourceInterceptorContext sources) {
        Set<String> names = new LinkedHashSet<>();
        sources.iterateNames().forEachRemaining(name -> names.add(revealed(name, sources)));
        return names.iterator();
    }

    private static String revealed(String name, ConfigSourceInterceptorContext sources) {
        if (name.startsWith(MARK) && name.contains(RateLimitConfig.PREFIX)) {
            return name.substring(MARK.length());
        }
        if (name.startsWith(CALLERS_IN_ENVIRONMENT)) {
            String dashed = CALLERS + name.substring(CALLERS.length());
            // Only a variable answers to both spellings. In a file it is a mistake, and stays one.
            return sources.proceed(dashed) == null ? name : dashed;
        }
        return name;
    }
}
