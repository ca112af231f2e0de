package dev.ratelimit.runtime.caller;

import static org.assertj.core.api.Assertions.assertThat;

import dev.ratelimit.testing.Engines;
import dev.ratelimit.testing.Fuzz;
import io.smallrye.config.SmallRyeConfigBuilder;
import io.vertx.core.MultiMap;
import io.vertx.core.net.SocketAddress;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.HashMap;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ClientAddressesTest {
    private static final String TRUSTED = "proxy-address-forwarding=true\ntrusted-proxies=10.0.0.0/8, 192.0.2.1\n";
    private static final String STANDARD = TRUSTED + "allow-forwarded=true\n";

    private static ClientAddresses addresses(String proxySettings) {
        Map<String, String> values = new HashMap<>();
        Engines.parse(proxySettings).forEach((key, value) -> values.put("quarkus.http.proxy." + key, value));
        return new ClientAddresses(
                new SmallRyeConfigBuilder().withDefaultValues(values).build(), new Addresses(64));
    }

    private static String client(ClientAddresses addresses, String peer, String... headers) {
        MultiMap map = MultiMap.caseInsensitiveMultiMap();
        for (int i = 0; i < headers.length; i += 2) {
            map.add(headers[i], headers[i + 1]);
        }
        return addresses.of(
                SocketAddress.inetSocketAddress(new InetSocketAddress(InetAddress.ofLiteral(peer), 4000)), map);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            1.1.1.1, 203.0.113.7           | 203.0.113.7
            203.0.113.7, 10.1.1.1,192.0.2.1| 203.0.113.7
            203.0.113.7:5000               | 203.0.113.7
            ::ffff:203.0.113.7             | 203.0.113.7
            [2001:DB8:0:1:0:0:0:2]:80      | 2001:db8:0:1::/64
            2001:db8:0:1::1                | 2001:db8:0:1::/64
            2001:db8:0:2::1                | 2001:db8:0:2::/64
            203.0.113.7, unknown           | 10.0.0.1
            localhost                      | 10.0.0.1
            ', ,'                          | 10.0.0.1
            """)
    void takesTheRightmostEntryThatIsNoProxy(String header, String expected) {
        assertThat(client(addresses(TRUSTED), "10.0.0.1", "X-Forwarded-For", header))
                .isEqualTo(expected);
    }

    @Test
    void ignoresAHeaderThatNoTrustedProxySent() {
        assertThat(client(addresses(TRUSTED), "198.51.100.1", "X-Forwarded-For", "1.1.1.1"))
                .isEqualTo("198.51.100.1");
        assertThat(client(addresses(""), "10.0.0.1", "X-Forwarded-For", "1.1.1.1"))
                .isEqualTo("10.0.0.1");
        assertThat(client(addresses(TRUSTED), "10.0.0.1", "Forwarded", "for=1.1.1.1"))
                .isEqualTo("10.0.0.1");
        assertThat(client(addresses(STANDARD), "10.0.0.1", "X-Forwarded-For", "1.1.1.1"))
                .isEqualTo("10.0.0.1");
    }

    @Test
    void withNoListThePeerAloneIsAProxy() {
        assertThat(client(
                        addresses("proxy-address-forwarding=true"),
                        "198.51.100.1",
                        "X-Forwarded-For",
                        "1.1.1.1, 10.0.0.2"))
                .isEqualTo("10.0.0.2");
    }

    @Test
    void twoHonouredHeadersThatDisagreeCountAsThePeer() {
        assertThat(client(
                        addresses(STANDARD + "allow-x-forwarded=true"),
                        "10.0.0.1",
                        "Forwarded",
                        "for=1.1.1.1",
                        "X-Forwarded-For",
                        "2.2.2.2"))
                .isEqualTo("10.0.0.1");
    }

    @Test
    void readsAThousandEntries() {
        assertThat(client(addresses(TRUSTED), "10.0.0.1", "X-Forwarded-For", "203.0.113.7" + ", 10.0.0.9".repeat(1000)))
                .isEqualTo("203.0.113.7");
    }

    @Test
    void nothingThatAClientSendsChoosesItsBucket() {
        ClientAddresses legacy = addresses(TRUSTED);
        ClientAddresses standard = addresses(STANDARD);
        Fuzz.texts(
                        4,
                        "for=",
                        "\"",
                        "\\",
                        ",",
                        ";",
                        " ",
                        "[",
                        "]",
                        ":",
                        "1.1.1.1",
                        "10.0.0.2",
                        "::1",
                        "%",
                        "by=",
                        "unknown",
                        "é")
                .forEach(sent -> {
                    assertThat(client(legacy, "10.0.0.1", "X-Forwarded-For", sent + ", 203.0.113.7, 10.0.0.3"))
                            .isEqualTo("203.0.113.7");
                    assertThat(client(legacy, "10.0.0.1", "X-Forwarded-For", sent, "X-Forwarded-For", "203.0.113.7"))
                            .isEqualTo("203.0.113.7");
                    assertThat(client(
                                    standard,
                                    "10.0.0.1",
                                    "Forwarded",
                                    sent + ", For=\"[2001:db8::7]:1\";host=\"a,b\\\"\", for=10.0.0.3"))
                            .isEqualTo("2001:db8::/64");
                    assertThat(client(legacy, "10.0.0.1", "X-Forwarded-For", sent))
                            .matches("[0-9a-f.:/]+");
                    assertThat(client(standard, "10.0.0.1", "Forwarded", sent)).matches("[0-9a-f.:/]+");
                });
    }
}
