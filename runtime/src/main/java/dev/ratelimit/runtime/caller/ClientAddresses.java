package dev.ratelimit.runtime.caller;

import io.vertx.core.MultiMap;
import io.vertx.core.http.HttpServerRequest;
import io.vertx.core.net.SocketAddress;
import io.vertx.core.net.impl.SocketAddressImpl;
import java.net.InetAddress;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Predicate;
import org.eclipse.microprofile.config.Config;
import org.jspecify.annotations.Nullable;

/** Finds a request's client. Quarkus's own answer is the leftmost forwarded entry, which the client chooses. */
public final class ClientAddresses {
    private static final String PROXY = "quarkus.http.proxy.";

    /** Stands for the peer of a domain socket. */
    private static final String NO_ADDRESS = "local";

    private final Addresses addresses;
    private final List<ForwardedHeader> honoured = new ArrayList<>();
    private final TrustedProxies proxies;
    private final Predicate<InetAddress> isProxy;

    public ClientAddresses(Config config, Addresses addresses) {
        this.addresses = addresses;
        boolean forwarding = flag(config, "proxy-address-forwarding", false);
        boolean standard = flag(config, "allow-forwarded", false);
        if (forwarding && standard) {
            honoured.add(ForwardedHeader.FORWARDED);
        }
        if (forwarding && flag(config, "allow-x-forwarded", !standard)) {
            honoured.add(ForwardedHeader.X_FORWARDED_FOR);
        }
        List<String> entries = config.getOptionalValues(PROXY + "trusted-proxies", String.class)
                .orElse(List.of());
        proxies = new TrustedProxies(
                forwarding ? entries.stream().map(String::strip).toList() : List.of());
        isProxy = hop -> proxies.contains(hop, TrustedProxies.ANY_PORT);
    }

    private static boolean flag(Config config, String key, boolean otherwise) {
        return config.getOptionalValue(PROXY + key, Boolean.class).orElse(otherwise);
    }

    /** The key of the client's bucket. */
    public String of(HttpServerRequest request) {
        return of(request.connection().remoteAddress(), request.headers());
    }

    String of(@Nullable SocketAddress socket, MultiMap headers) {
        InetAddress peer = socket instanceof SocketAddressImpl known ? known.ipAddress() : null;
        if (!honoured.isEmpty()
                && (proxies.isEmpty() || (socket != null && peer != null && proxies.contains(peer, socket.port())))) {
            InetAddress client = forwarded(headers);
            if (client != null) {
                return addresses.keyOf(client);
            }
        }
        return peer == null ? NO_ADDRESS : addresses.keyOf(peer);
    }

    /** Where two honoured headers disagree, the client wrote one of them, and there is no telling which. */
    private @Nullable InetAddress forwarded(MultiMap headers) {
        InetAddress agreed = null;
        for (ForwardedHeader header : honoured) {
            List<String> lines = headers.getAll(header.header);
            if (!lines.isEmpty()) {
                InetAddress client = header.client(lines, isProxy);
                if (client == null || (agreed != null && !agreed.equals(client))) {
                    return null;
                }
                agreed = client;
            }
        }
        return agreed;
    }

    public boolean trustsHostNames() {
        return proxies.hasNames();
    }

    /** Blocks. */
    public void lookUpProxyNames() {
        proxies.lookUpNames();
    }
}
