package dev.ratelimit.runtime.store.redis;

import dev.ratelimit.Usage;
import dev.ratelimit.store.Lease;
import dev.ratelimit.store.Limit;
import dev.ratelimit.store.Operation;
import io.vertx.redis.client.Request;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** The calls that travel in one run of the script, in the wire form that {@code decide.lua} describes. */
@SuppressWarnings("ByteBufferBackingArray") // all of them come from littleEndian
final class Batch {
    private static final int OPERATION_NUMBERS = 6;
    private static final int LAST_OF_GROUP = 1;
    private static final int SHADOW = 2;
    private static final long SECONDS_PER_MINUTE = 60;

    final List<Call> calls;
    private final List<String> keys = new ArrayList<>();
    private final List<byte[]> terms = new ArrayList<>();
    private final ByteBuffer operations;

    Batch(List<Call> calls) {
        this.calls = calls;
        int count = 0;
        for (Call call : calls) {
            count += call.keys.length;
        }
        operations = littleEndian(count * OPERATION_NUMBERS * Double.BYTES);
        Map<String, Integer> keyNumbers = HashMap.newHashMap(count);
        Map<Limit, Integer> limitNumbers = new HashMap<>();
        for (Call call : calls) {
            for (int i = 0; i < call.keys.length; i++) {
                Operation operation = call.group.get(i);
                operations
                        .putDouble(codeOf(operation.kind()))
                        .putDouble((i == call.keys.length - 1 ? LAST_OF_GROUP : 0) + (operation.shadow() ? SHADOW : 0))
                        .putDouble(keyNumbers.computeIfAbsent(call.keys[i], this::addKey))
                        .putDouble(termsOf(operation, limitNumbers))
                        .putDouble((double) operation.amount())
                        .putDouble(operation.earlierRefusals());
            }
        }
    }

    private static int codeOf(Operation.Kind kind) {
        return switch (kind) {
            case ACQUIRE -> 1;
            case CHECK -> 2;
            case PEEK -> 3;
            case ADJUST -> 4;
            case RESET -> 5;
            case TAKE_SLOT -> 6;
            case PEEK_SLOT -> 7;
            case RENEW_SLOT -> 8;
            case RELEASE_SLOT -> 9;
            case ADD_USAGE -> 10;
            case READ_USAGE -> 11;
        };
    }

    private int addKey(String key) {
        keys.add(key);
        return keys.size();
    }

    private int termsOf(Operation operation, Map<Limit, Integer> limitNumbers) {
        if (operation.kind() == Operation.Kind.READ_USAGE) {
            return 0;
        }
        if (operation.kind() == Operation.Kind.ADD_USAGE) {
            Usage usage = operation.usage().getFirst();
            long minute = usage.minute().getEpochSecond() / SECONDS_PER_MINUTE;
            return addTerms(littleEndian(24)
                    .putDouble((double) minute)
                    .putDouble((double) usage.admitted())
                    .putDouble((double) usage.refused()));
        }
        if (operation.kind().onSlots()) {
            Lease lease = operation.lease();
            return addTerms(littleEndian(32)
                    .putDouble(lease.slots())
                    .putDouble((double) lease.duration().toMillis())
                    .putLong(lease.id().getMostSignificantBits())
                    .putLong(lease.id().getLeastSignificantBits()));
        }
        return limitNumbers.computeIfAbsent(operation.bucketLimit(), this::addLimit);
    }

    private int addLimit(Limit limit) {
        return addTerms(littleEndian(48)
                .putDouble((double) limit.permits())
                .putDouble((double) limit.burst())
                .putDouble((double) limit.windowMicros())
                .putDouble((double) limit.penalty())
                .putDouble(limit.unit())
                .putDouble(limit.drain()));
    }

    /** Returns the place in ARGV, whose first holds the operations. */
    private int addTerms(ByteBuffer encoded) {
        terms.add(encoded.array());
        return terms.size() + 1;
    }

    Request appendTo(Request script) {
        script.arg(keys.size());
        keys.forEach(script::arg);
        script.arg(operations.array());
        terms.forEach(script::arg);
        return script;
    }

    void answer(byte[] reply) {
        ByteBuffer numbers = ByteBuffer.wrap(reply).order(ByteOrder.LITTLE_ENDIAN);
        long now = (long) numbers.getDouble();
        for (Call call : calls) {
            for (Operation operation : call.group) {
                if (operation.kind() == Operation.Kind.READ_USAGE) {
                    operation.answer(readUsage(numbers));
                } else {
                    operation.answer(numbers.getDouble(), (long) numbers.getDouble(), (int) numbers.getDouble(), now);
                }
            }
        }
    }

    private static List<Usage> readUsage(ByteBuffer numbers) {
        List<Usage> usage = new ArrayList<>();
        for (int left = (int) numbers.getDouble(); left > 0; left--) {
            Instant minute = Instant.ofEpochSecond((long) (numbers.getDouble() * SECONDS_PER_MINUTE));
            usage.add(new Usage(minute, (long) numbers.getDouble(), (long) numbers.getDouble()));
        }
        return List.copyOf(usage);
    }

    private static ByteBuffer littleEndian(int bytes) {
        return ByteBuffer.allocate(bytes).order(ByteOrder.LITTLE_ENDIAN);
    }
}
