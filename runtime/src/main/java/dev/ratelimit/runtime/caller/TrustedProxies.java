package dev.ratelimit.runtime.caller;

import io.quarkus.runtime.configuration.CidrAddressConverter;
import io.quarkus.runtime.configuration.InetSocketAddressConverter;
import io.smallrye.common.net.CidrAddress;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.UnknownHostException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.jboss.logging.Logger;

/** The entries of {@code quarkus.http.proxy.trusted-proxies}: addresses, ranges and host names. */
final class TrustedProxies {
    private static final Logger LOG = Logger.getLogger(TrustedProxies.class);
    static final int ANY_PORT = 0;

    private final List<CidrAddress> ranges = new ArrayList<>();
    private final List<InetSocketAddress> hosts = new ArrayList<>();
    private final Map<InetSocketAddress, List<InetAddress>> resolved = new ConcurrentHashMap<>();

    TrustedProxies(List<String> entries) {
        for (String entry : entries) {
            if (entry.contains("/")) {
                ranges.add(new CidrAddressConverter().convert(entry));
            } else {
                hosts.add(new InetSocketAddressConverter().convert(entry));
            }
        }
        lookUpNames();
    }

    boolean isEmpty() {
        return ranges.isEmpty() && hosts.isEmpty();
    }

    boolean hasNames() {
        return hosts.stream().anyMatch(InetSocketAddress::isUnresolved);
    }

    boolean contains(InetAddress address, int port) {
        for (CidrAddress range : ranges) {
            if (range.matches(address)) {
                return true;
            }
        }
        for (InetSocketAddress host : hosts) {
            if ((port == ANY_PORT || host.getPort() == ANY_PORT || host.getPort() == port)
                    && resolved.getOrDefault(host, List.of()).contains(address)) {
                return true;
            }
        }
        return false;
    }

    /** Blocks. A name that cannot be looked up keeps the addresses that it had. */
    void lookUpNames() {
        for (InetSocketAddress host : hosts) {
            try {
                resolved.put(
                        host,
                        host.isUnresolved()
                                ? List.of(InetAddress.getAllByName(host.getHostString()))
                                : List.of(host.getAddress()));
            } catch (UnknownHostException e) {
                if (resolved.putIfAbsent(host, List.of()) == null) {
                    LOG.warnf("The trusted proxy %s has no address yet, so it is not trusted", host.getHostString());
                }
            }
        }
    }
}
