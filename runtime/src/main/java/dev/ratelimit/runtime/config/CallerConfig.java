package dev.ratelimit.runtime.config;

import static java.util.Objects.requireNonNullElse;

import dev.ratelimit.runtime.text.Spelling;
import io.smallrye.config.ConfigValue;
import io.smallrye.config.EnvConfigSource;
import io.smallrye.config.common.utils.StringUtil;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/**
 * The settings of one caller. They are mapped flat and grouped here, because SmallRye Config reads through all
 * property names for each group of a map, which takes ten seconds for ten thousand callers.
 */
public final class CallerConfig {
    // An environment variable's name has no dash, so there it is api.key.
    private static final Pattern NAME =
            Pattern.compile("\"?(.+?)\"?\\.(?:(api[-.]key|plan|limit|burst)|attributes\\.\"?(.+?)\"?)");

    private final Map<String, String> values = new HashMap<>();
    private final Map<String, String> attributes = new HashMap<>();

    private record Entry(Matcher name, ConfigValue setting) {
        String id() {
            return name.group(1);
        }

        boolean isVariable() {
            return String.valueOf(setting.getSourceName()).startsWith(EnvConfigSource.NAME);
        }
    }

    private CallerConfig() {}

    /** The callers by id. */
    public static Map<String, CallerConfig> group(Map<String, ConfigValue> flat, Settings settings) {
        List<Entry> entries = new ArrayList<>();
        flat.values().forEach(setting -> {
            String key = setting.getName().substring(settings.nameOf("callers.").length());
            Matcher name = NAME.matcher(key);
            if (!name.matches()) {
                settings.report(
                        "callers." + key,
                        "there is no such setting; a caller has api-key, plan, limit, burst and attributes.<name>");
            } else if (setting.hasProblems()) {
                settings.report("callers." + key, "it is empty, since it refers to a variable that is not set");
            } else {
                entries.add(new Entry(name, setting));
            }
        });
        // A variable spells acme-sync as acme.sync, and still means the caller that a file names.
        Map<String, List<String>> idsBySpelling = entries.stream()
                .map(Entry::id)
                .distinct()
                .filter(id -> !id.equals(inEnvironment(id)))
                .collect(Collectors.groupingBy(CallerConfig::inEnvironment));
        Map<String, CallerConfig> callers = new TreeMap<>();
        for (Entry entry : entries) {
            List<String> meant = entry.isVariable() ? idsBySpelling.getOrDefault(entry.id(), List.of()) : List.of();
            callers.computeIfAbsent(meant.size() == 1 ? meant.getFirst() : entry.id(), _ -> new CallerConfig())
                    .set(
                            entry.name(),
                            Spelling.trim(requireNonNullElse(entry.setting().getValue(), "")));
        }
        return callers;
    }

    private static String inEnvironment(String id) {
        return StringUtil.toLowerCaseAndDotted(StringUtil.replaceNonAlphanumericByUnderscores(id));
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
