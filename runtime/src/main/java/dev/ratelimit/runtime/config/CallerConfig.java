package dev.ratelimit.runtime.config;

import dev.ratelimit.runtime.text.Spelling;
import java.util.regex.Pattern;
import java.util.regex.Matcher;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import static java.util.Objects.requireNonNullElse;

import io.smallrye.config.ConfigValue;

/**
 * The settings of one caller. They are mapped flat and grouped here, because SmallRye Config reads through all
 * property names for each group of a map, which takes ten seconds for ten thousand callers.
 */
public final class CallerConfig {
    // An environment variable's name has no dash, so there it is api.key.
    private static final Pattern NAME = Pattern.compile("\"?(.+?)\"?\\.(?:(api[-.]key|plan|limit|burst)|attributes\\.\"?(.+?)\"?)");

    private final Map<String, String> values = new HashMap<>();
    private final Map<String, String> attributes = new HashMap<>();

    private CallerConfig() {}

    /** The callers by id. */
    public static Map<String, CallerConfig> group(Map<String, ConfigValue> flat, Settings settings) {
        Map<String, CallerConfig> callers = new TreeMap<>();
        flat.values().forEach(setting -> {
            String key = setting.getName().substring(settings.nameOf("callers.").length());
            Matcher name = NAME.matcher(key);
            if (!name.matches()) {
                settings.report("callers." + key, "there is no such setting; a caller has api-key, plan, limit, burst and attributes.<name>");
            } else if (setting.hasProblems()) {
                settings.report("callers." + key, "it is empty, since it refers to a variable that is not set");
            } else {
                callers.computeIfAbsent(name.group(1), _ -> new CallerConfig()).set(name, Spelling.trim(requireNonNullElse(setting.getValue(), "")));
            }
        });
        return callers;
    }

    private void set(Matcher name, String value) {
        if (value.isEmpty()) {
            return;
        }
        if (name.group(2) == null) {
            attributes.put(name.group(3), value);
        } else {
            values.put(name.group(2).replace('.', '-'), value);
        }
    }

    public Optional<String> get(String key) {
        return Optional.ofNullable(values.get(key));
    }

    public Map<String, String> attributes() {
        return attributes;
    }
}
