package dev.ratelimit.testing;

import java.util.Random;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Seeded texts for property tests of parsers. */
public final class Fuzz {
    private Fuzz() {}

    /** Twenty thousand texts, each of up to eight of these pieces. */
    public static Stream<String> texts(long seed, String... pieces) {
        Random random = new Random(seed);
        return Stream.generate(() -> random.ints(random.nextInt(9), 0, pieces.length)
                        .mapToObj(i -> pieces[i])
                        .collect(Collectors.joining()))
                .limit(20_000);
    }
}
