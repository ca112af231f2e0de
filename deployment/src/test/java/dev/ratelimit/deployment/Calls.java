package dev.ratelimit.deployment;

import static io.restassured.RestAssured.given;
import static java.nio.charset.StandardCharsets.UTF_8;

import io.restassured.RestAssured;
import io.restassured.specification.RequestSpecification;
import java.io.IOException;
import java.net.InetAddress;
import java.net.Socket;
import java.util.List;
import java.util.function.IntFunction;
import java.util.stream.IntStream;

/** Requests to the application under test. */
final class Calls {
    static final String LIMIT = "X-RateLimit-Limit";
    static final String REMAINING = "X-RateLimit-Remaining";

    private Calls() {}

    static List<Integer> statuses(int times, String path) {
        return statuses(times, path, _ -> given());
    }

    static List<Integer> statuses(int times, String path, IntFunction<RequestSpecification> request) {
        return IntStream.range(0, times)
                .mapToObj(i ->
                        request.apply(i).urlEncodingEnabled(false).get(path).statusCode())
                .toList();
    }

    static String remaining(String path) {
        return given().get(path).header(REMAINING);
    }

    /** Sends text as it is, and leaves the connection open. */
    static Socket send(String request) throws IOException {
        Socket socket = new Socket(InetAddress.getLoopbackAddress(), RestAssured.port);
        socket.setSoTimeout(10_000);
        socket.getOutputStream().write(request.getBytes(UTF_8));
        return socket;
    }

    static Socket open(String path) throws IOException {
        return send("GET " + path + " HTTP/1.1\r\nHost: localhost\r\n\r\n");
    }

    static int statusOf(Socket socket) throws IOException {
        return Integer.parseInt(new String(socket.getInputStream().readNBytes(12), UTF_8).substring(9));
    }
}
