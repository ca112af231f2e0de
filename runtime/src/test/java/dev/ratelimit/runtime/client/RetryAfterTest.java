package dev.ratelimit.runtime.client;

import static org.assertj.core.api.Assertions.assertThat;

import dev.ratelimit.testing.Fuzz;
import java.time.Duration;
import java.time.Instant;
import java.util.Optional;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class RetryAfterTest {
    private static final Instant NOW = Instant.parse("1994-11-06T08:49:00Z");

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            12                             | 12
            ' 0000000000012 '              | 12
            99999999999999999999999        | 1000000000
            Sun, 06 Nov 1994 08:49:37 GMT  | 37
            Sunday, 06-Nov-94 08:49:37 GMT | 37
            Sun Nov  6 08:49:37 1994       | 37
            Sun, 06 Nov 1994 08:48:00 GMT  |
            -5                             |
            0                              |
            soon                           |
            """)
    void readsSecondsAndTheThreeFormsOfDate(String field, Long seconds) {
        assertThat(RetryAfter.parse(field, null, NOW).map(Duration::toSeconds)).isEqualTo(Optional.ofNullable(seconds));
    }

    @Test
    void measuresADateOnTheServersClock() {
        assertThat(RetryAfter.parse("Sun, 06 Nov 1994 07:00:05 GMT", "Sun, 06 Nov 1994 07:00:00 GMT", NOW))
                .contains(Duration.ofSeconds(5));
    }

    @Test
    void anyTextIsAPositiveWaitOrNone() {
        Fuzz.texts(
                        8,
                        "Sun, ",
                        "06 ",
                        "31 ",
                        "Feb ",
                        "1994 ",
                        "9999 ",
                        "08:49:37 ",
                        "99:99:99 ",
                        "GMT",
                        "-",
                        "9999999999",
                        ".",
                        "\u0000",
                        " 08:49:37 GMT".repeat(6))
                .forEach(text -> assertThat(
                                RetryAfter.parse(text, text.strip(), NOW).filter(wait -> !wait.isPositive()))
                        .isEmpty());
    }
}
