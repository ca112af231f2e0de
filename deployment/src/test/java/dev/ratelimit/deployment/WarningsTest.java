package dev.ratelimit.deployment;

import static org.assertj.core.api.Assertions.assertThat;

import dev.ratelimit.Caller;
import dev.ratelimit.RateLimiter;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.Metrics;
import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import io.quarkus.test.QuarkusUnitTest;
import jakarta.inject.Inject;
import java.util.List;
import java.util.logging.Level;
import java.util.logging.LogRecord;
import org.jboss.logmanager.formatters.PatternFormatter;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

class WarningsTest {
    @RegisterExtension
    static final QuarkusUnitTest APP = Apps.with("default-plan=free\nplans.free.limit=5/day\nlocal.max-keys=1000")
            .setLogRecordPredicate(record -> record.getLevel().intValue() >= Level.WARNING.intValue()
                    && String.valueOf(record.getLoggerName()).startsWith("dev.ratelimit"))
            .assertLogRecords(WarningsTest::eachCauseWarnsOnceOnOneLineAndNamesNoKey);

    @Inject
    RateLimiter limiter;

    @Inject
    MeterRegistry meters;

    @BeforeAll
    static void keepMeters() {
        Metrics.addRegistry(new SimpleMeterRegistry());
    }

    @Test
    void aFloodOfCallersOnAnUnknownPlanIsMeteredAsEvictions() {
        for (int i = 0; i < 10_000; i++) {
            limiter.quota("default", Caller.of("s3cret" + i).withPlan("gold\nforged"))
                    .acquire();
        }
        assertThat(meters.get("ratelimit.local.evictions").functionCounter().count())
                .isGreaterThanOrEqualTo(9000);
    }

    private static void eachCauseWarnsOnceOnOneLineAndNamesNoKey(List<LogRecord> records) {
        assertThat(records.stream().map(new PatternFormatter("%s")::format))
                .allSatisfy(line -> assertThat(line).doesNotContain("\n", "s3cret"))
                .satisfiesExactly(
                        line -> assertThat(line).contains("unknown plan \"gold\\nforged\""),
                        line -> assertThat(line).contains("local.max-keys"));
    }
}
