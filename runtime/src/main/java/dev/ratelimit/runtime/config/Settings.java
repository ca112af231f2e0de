package dev.ratelimit.runtime.config;

import dev.ratelimit.runtime.text.Spelling;
import io.quarkus.runtime.configuration.ConfigurationException;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Reads the settings under one prefix, and gathers the mistakes so that start-up reports them together. */
public final class Settings {
    private final String prefix;
    private final Set<String> problems;

    public Settings() {
        this(RateLimitConfig.PREFIX + ".");
    }

    public Settings(String prefix) {
        this(prefix, new LinkedHashSet<>());
    }

    private Settings(String prefix, Set<String> problems) {
        this.prefix = prefix;
        this.problems = problems;
    }

    /** The settings of one entry of a map, such as a policy. */
    public Settings under(String map, String name) {
        return new Settings(prefix + map + "." + (name.contains(".") ? '"' + name + '"' : name) + ".", problems);
    }

    public String nameOf(String key) {
        return prefix + key;
    }

    /** Null if the setting is absent, or wrong, which is then reported. */
    public <T> @Nullable T read(String key, Optional<String> text, Function<String, T> parser) {
        if (text.isEmpty() || Spelling.trim(text.get()).isEmpty()) {
            return null;
        }
        try {
            return parser.apply(Spelling.bare(Spelling.trim(text.get())));
        } catch (IllegalArgumentException e) {
            report(key + "=" + Spelling.trim(text.get()), String.valueOf(e.getMessage()));
            return null;
        }
    }

    public <T> T read(String key, Optional<String> text, Function<String, T> parser, T otherwise) {
        T value = read(key, text, parser);
        return value == null ? otherwise : value;
    }

    public <T> List<T> readAll(String key, Optional<List<String>> texts, Function<String, T> parser) {
        List<T> values = new ArrayList<>();
        for (String text : texts.orElse(List.of())) {
            T value = read(key, Optional.of(text), parser);
            if (value != null) {
                values.add(value);
            }
        }
        return List.copyOf(values);
    }

    public void report(String key, String problem) {
        problems.add(nameOf(key) + ": " + problem);
    }

    /** Reports a problem that belongs to no one setting. */
    public void report(String problem) {
        problems.add(problem);
    }

    public List<String> problems() {
        return List.copyOf(problems);
    }

    public void failIfAnyIsWrong() {
        if (!problems.isEmpty()) {
            throw new ConfigurationException("The rate limits are misconfigured:\n- " + String.join("\n- ", problems));
        }
    }

    public static Function<String, Long> between(long min, long max) {
        return text -> {
            long number = Spelling.count(text, "");
            if (number < min || number > max) {
                throw new IllegalArgumentException("expected a number from " + min + " to " + max);
            }
            return number;
        };
    }

    /** Reads a constant by its name in lower case, with dashes. */
    public static <E extends Enum<E>> Function<String, E> oneOf(E[] constants) {
        return text -> Stream.of(constants)
                .filter(constant ->
                        spell(constant).equals(Spelling.keyword(text).replace('_', '-')))
                .findFirst()
                .orElseThrow(() -> new IllegalArgumentException("expected one of "
                        + Stream.of(constants).map(Settings::spell).collect(Collectors.joining(", "))));
    }

    public static String spell(Enum<?> constant) {
        return constant.name().toLowerCase(Locale.ROOT).replace('_', '-');
    }

    public static boolean flag(String text) {
        return switch (Spelling.keyword(text)) {
            case "true", "yes", "on", "1" -> true;
            case "false", "no", "off", "0" -> false;
            default -> throw new IllegalArgumentException("expected true or false");
        };
    }
}
