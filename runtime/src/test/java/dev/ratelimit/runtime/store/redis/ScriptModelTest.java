package dev.ratelimit.runtime.store.redis;

import static org.assertj.core.api.Assertions.assertThat;

import dev.ratelimit.Rate;
import dev.ratelimit.store.Bucket;
import dev.ratelimit.store.BucketKey;
import dev.ratelimit.store.Limit;
import dev.ratelimit.store.Operation;
import dev.ratelimit.store.Operation.Kind;
import dev.ratelimit.testing.RedisServer;
import io.vertx.redis.client.Command;
import io.vertx.redis.client.Redis;
import io.vertx.redis.client.Request;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.Test;

/** Holds the Lua arithmetic to the Java one. The script is the real one, but reads a clock that the test sets. */
class ScriptModelTest extends RedisTest {
    private static final List<Kind> KINDS =
            List.of(Kind.ACQUIRE, Kind.ACQUIRE, Kind.ACQUIRE, Kind.ACQUIRE, Kind.CHECK, Kind.PEEK, Kind.ADJUST);
    private static final List<String> RATES =
            List.of("7/min", "1/30days", "1000000000/day", "600/min", "10/s", "3/ms", "999999999989/366days");

    private final Random random = new Random(3);

    static Script onTestClock() {
        String text = Script.load().text();
        String expiry = "spell(seconds - seconds % 1)";
        assertThat(text).containsOnlyOnce("call('TIME')").containsOnlyOnce(expiry);
        return Script.of(
                text.replace("call('TIME')", "{ 0, call('GET', 'now') or 0 }").replace(expiry, "'3600'"));
    }

    @Test
    void javaAndLuaDecideAlike() {
        RedisServer redis = closing(RedisServer.started());
        RedisStore store =
                closing(new RedisStore(VERTX, standalone(redis.url()), "app", Duration.ofSeconds(10), onTestClock()));
        Redis clock = Redis.createClient(VERTX, redis.url());
        long now = 1_800_000_000_000_000L;
        int refused = 0;
        for (int round = 0; round < 70; round++) {
            Limit[] limits = {randomLimit(round), randomLimit(random.nextInt(RATES.size()))};
            Bucket[] buckets = {new Bucket(limits[0]), new Bucket(limits[1])};
            for (int step = 0; step < 100; step++) {
                now += random.nextInt(3) == 0
                        ? 0
                        : random.nextLong(-limits[0].periodMicros() / 100, limits[0].periodMicros() / 8);
                clock.send(Request.cmd(Command.SET).arg("now").arg(now))
                        .toCompletionStage()
                        .toCompletableFuture()
                        .join();
                if (random.nextInt(30) == 0) {
                    limits[0] = randomLimit(round + random.nextInt(2));
                }
                long seed = random.nextLong();
                List<Operation> inJava = group(new Random(seed), round, limits);
                List<Operation> inLua = group(new Random(seed), round, limits);
                decide(inJava, buckets, now);
                store.apply(inLua).join();
                assertThat(answers(inLua)).as("round %d, step %d", round, step).isEqualTo(answers(inJava));
                refused += inJava.getFirst().fits() ? 0 : 1;
            }
        }
        clock.close();
        assertThat(refused).isBetween(1000, 6000);
    }

    private Limit randomLimit(int number) {
        Rate rate = Rate.parse(RATES.get(number % RATES.size()));
        Duration window = random.nextBoolean() ? Duration.ZERO : rate.period().dividedBy(6);
        return new Limit(
                rate.permits(), rate.period(), random.nextLong(1, 2 * rate.permits() + 1), window, random.nextInt(3));
    }

    private static List<Operation> group(Random random, int round, Limit[] limits) {
        List<Operation> group = new ArrayList<>();
        for (int i = 0, size = random.nextInt(1, 3); i < size; i++) {
            Kind kind = random.nextInt(50) == 0 ? Kind.RESET : KINDS.get(random.nextInt(KINDS.size()));
            long amount = random.nextLong(1, limits[i].burst() / 2 + 2)
                    * (kind == Kind.ADJUST && random.nextBoolean() ? -1 : 1);
            Operation operation = new Operation(
                    kind,
                    new BucketKey.Scope("policy" + i).key('x', "" + round),
                    limits[i],
                    amount,
                    random.nextInt(10) == 0);
            operation.carry(random.nextInt(10) == 0 ? random.nextInt(700) : 0);
            group.add(operation);
        }
        return group;
    }

    private static void decide(List<Operation> group, Bucket[] buckets, long now) {
        boolean admitted = true;
        for (int i = 0; i < group.size(); i++) {
            admitted &= buckets[i].examine(group.get(i), now) || group.get(i).shadow();
        }
        for (int i = 0; i < group.size(); i++) {
            buckets[i].conclude(group.get(i), admitted, now);
        }
    }

    private static List<List<Number>> answers(List<Operation> group) {
        return group.stream()
                .map(answer ->
                        List.<Number>of(answer.used(), answer.waitMicros(), answer.refusals(), answer.epochMicros()))
                .toList();
    }
}
