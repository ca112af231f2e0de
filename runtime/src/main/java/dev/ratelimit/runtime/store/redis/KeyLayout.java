package dev.ratelimit.runtime.store.redis;

import dev.ratelimit.store.BucketKey;
import dev.ratelimit.store.Operation;
import io.vertx.redis.client.impl.ZModem;
import java.util.HexFormat;

/**
 * Stored format 1: {@code <prefix>:1:{<tag>}:<type>:<id>}.
 *
 * <p>One script call can touch one Cluster slot only, so a slot for each caller would leave nothing to batch. Keys
 * therefore share 64 hash tags, one in each 64th of the slots, which spreads them evenly over up to 64 shards.
 */
final class KeyLayout {
    static final int STRIPES = 64;
    private static final int CLUSTER_SLOTS = 16_384;
    private static final String TYPES = "bsu";

    private final String prefix;
    private final int[] slots = new int[STRIPES];
    private final String[][] heads = new String[STRIPES][TYPES.length()];

    KeyLayout(String prefix) {
        this.prefix = prefix + ":1:";
        // Counting down, so that each stripe ends with the lowest tag that falls into it.
        for (int number = 0xfff; number >= 0; number--) {
            String tag = HexFormat.of().toHexDigits(number, 3);
            int slot = ZModem.generate(tag);
            int stripe = slot * STRIPES / CLUSTER_SLOTS;
            slots[stripe] = slot;
            for (int type = 0; type < TYPES.length(); type++) {
                heads[stripe][type] = this.prefix + '{' + tag + "}:" + TYPES.charAt(type) + ':';
            }
        }
    }

    static int stripeOf(BucketKey key) {
        return key.spread() % STRIPES;
    }

    int slotOf(int stripe) {
        return slots[stripe];
    }

    String nameOf(Operation operation) {
        int type = operation.kind().onSlots() ? 1 : operation.kind().onUsage() ? 2 : 0;
        return heads[stripeOf(operation.key())][type].concat(operation.key().id());
    }

    /** Matches every key, for {@code SCAN}. */
    String pattern() {
        return prefix.replaceAll("[*?\\[\\]\\\\]", "\\\\$0") + "{*";
    }
}
