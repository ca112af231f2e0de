package dev.ratelimit.runtime.config;

import io.smallrye.config.ConfigMappings;
import io.smallrye.config.PropertyName;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.eclipse.microprofile.config.Config;

/** Quarkus only warns of a key that it does not know, but a misspelled key here is a limit that does not hold. */
public final class UnknownSettings {
    private UnknownSettings() {}

    /** The keys that exist, with stars for names. This reflects on the mapping, so a native executable cannot ask. */
    public static List<String> knownKeys() {
        var mapping = ConfigMappings.ConfigClass.configClass(RateLimitConfig.class, RateLimitConfig.PREFIX);
        return ConfigMappings.getProperties(mapping).keySet().stream().sorted().toList();
    }

    public static void report(Config config, List<String> knownKeys, Settings settings) {
        Set<PropertyName> known = knownKeys.stream().map(PropertyName::new).collect(Collectors.toSet());
        for (String name : config.getPropertyNames()) {
            // CallerConfig checks the names under callers.
            if (isOurs(name)
                    && !name.startsWith(settings.nameOf("callers."))
                    && !known.contains(new PropertyName(name))) {
                settings.report(name + ": there is no such setting. Keys are in lower case; for an environment "
                        + "variable with a dash in a name, also list the key in application.properties");
            }
        }
    }

    // An environment variable is listed twice: as it is, and as the dotted name that it stands for.
    private static boolean isOurs(String name) {
        String lower = name.toLowerCase(Locale.ROOT);
        return Stream.of("rate-limit.", "rate.limit.", "ratelimit.", "rate_limit.")
                .anyMatch(spelling -> lower.startsWith("quarkus." + spelling));
    }
}
