package dev.ratelimit;

import static java.util.Objects.requireNonNull;

import dev.ratelimit.runtime.text.Spelling;
import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Who asks. Start from {@link #of} and add what is known.
 *
 * @param source what identified the caller; equal keys from different sources never share a bucket
 * @param key tells callers apart. It may be a secret: stores get only its hash, and nothing shows it
 * @param name what the Dev UI calls the caller
 * @param plan the caller's tier, in any letter case; a missing or unknown one means {@code default-plan}
 * @param attributes what {@code per=attribute:<name>} counts by
 * @param limits the caller's own limits, by policy
 */
public record Caller(
        Source source,
        String key,
        @Nullable String name,
        @Nullable String plan,
        Map<String, String> attributes,
        Map<String, OwnLimit> limits) {

    /** What identified a caller. */
    public enum Source {
        APPLICATION,
        API_KEY,
        PRINCIPAL,
        TOKEN,
        ADDRESS
    }

    /** A limit that replaces the plan's for one caller. */
    public sealed interface OwnLimit {}

    /** A rate. Without a burst, the plan's burst scales with it. */
    public record OwnRate(Rate rate, @Nullable Long burst) implements OwnLimit {
        public OwnRate {
            if (burst != null && (burst < 1 || burst > Rate.MAX_PERMITS)) {
                throw new IllegalArgumentException("a burst is 1 to " + Rate.MAX_PERMITS + " permits, not " + burst);
            }
        }
    }

    /** A number of slots in a {@code concurrent} policy. */
    public record OwnSlots(int slots) implements OwnLimit {
        public OwnSlots {
            if (slots < 1) {
                throw new IllegalArgumentException("a caller needs at least 1 slot, not " + slots);
            }
        }
    }

    public Caller {
        requireNonNull(key, "a caller needs a key");
        attributes = Map.copyOf(attributes);
        limits = Map.copyOf(limits);
    }

    /** A caller that the application knows by this key, on the default plan. */
    public static Caller of(String key) {
        return new Caller(Source.APPLICATION, key, null, null, Map.of(), Map.of());
    }

    public Caller withName(String name) {
        return new Caller(source, key, name, plan, attributes, limits);
    }

    public Caller withPlan(@Nullable String plan) {
        return new Caller(source, key, name, plan, attributes, limits);
    }

    public Caller withAttribute(String attribute, String value) {
        return new Caller(source, key, name, plan, plus(attributes, attribute, value), limits);
    }

    /** Replaces the plan's rate in a policy. The plan's burst scales with it. */
    public Caller withLimit(String policy, Rate rate) {
        return with(policy, new OwnRate(rate, null));
    }

    public Caller withLimit(String policy, Rate rate, long burst) {
        return with(policy, new OwnRate(rate, burst));
    }

    /** Replaces the plan's number of slots in a {@code concurrent} policy. */
    public Caller withSlots(String policy, int slots) {
        return with(policy, new OwnSlots(slots));
    }

    private Caller with(String policy, OwnLimit limit) {
        return new Caller(source, key, name, plan, attributes, plus(limits, Spelling.keyword(policy), limit));
    }

    private static <V> Map<String, V> plus(Map<String, V> map, String key, V value) {
        if (map.isEmpty()) {
            return Map.of(key, value);
        }
        Map<String, V> larger = new HashMap<>(map);
        larger.put(key, value);
        return Map.copyOf(larger);
    }

    /** Leaves out the key and the attributes, which may be secrets. */
    @Override
    public String toString() {
        return "Caller[source=%s, name=%s, plan=%s]".formatted(source, name, plan);
    }
}
