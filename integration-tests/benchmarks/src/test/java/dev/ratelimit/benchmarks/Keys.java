package dev.ratelimit.benchmarks;

import java.util.Random;
import java.util.UUID;
import java.util.stream.Stream;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.State;

/** Seeded keys of 36 characters, and a walk through them that no cache can predict. */
@State(Scope.Thread)
public class Keys {
    private long position = Thread.currentThread().threadId();

    static String[] of(int count) {
        Random random = new Random(7);
        return Stream.generate(() -> new UUID(random.nextLong(), random.nextLong()).toString())
                .limit(count)
                .toArray(String[]::new);
    }

    <T> T next(T[] keys) {
        position = position * 6364136223846793005L + 1442695040888963407L;
        return keys[(int) (((position >>> 32) * keys.length) >>> 32)];
    }
}
