package dev.ratelimit.testing;

import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.util.Random;
import java.util.concurrent.atomic.AtomicInteger;

/** Ports on this machine's loopback interface. */
public final class Loopback {
    private static final AtomicInteger NEXT = new AtomicInteger(new Random().nextInt(10_000));

    private Loopback() {}

    /** From below the ephemeral range, so that no outgoing connection takes it before its server starts. */
    public static int freePort() {
        while (true) {
            int port = 20_000 + NEXT.incrementAndGet() % 10_000;
            try (ServerSocket probe = new ServerSocket(port, 1, InetAddress.getLoopbackAddress())) {
                return probe.getLocalPort();
            } catch (IOException taken) {
                // The next one, then.
            }
        }
    }
}
