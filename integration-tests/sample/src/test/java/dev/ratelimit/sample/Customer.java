package dev.ratelimit.sample;

import static io.restassured.RestAssured.given;

import io.restassured.RestAssured;
import io.restassured.specification.RequestSpecification;
import java.net.URI;
import java.net.http.HttpRequest;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Stream;

/** A client of the service under test, with an address and an API key of its own. */
record Customer(String address, String key) {
    private static final AtomicInteger ADDRESSES = new AtomicInteger();

    static Customer withKey(String key) {
        return new Customer("203.0.113." + ADDRESSES.incrementAndGet(), key);
    }

    static Customer on(String plan) {
        return on(plan, UUID.randomUUID().toString());
    }

    static Customer on(String plan, String workspace) {
        return withKey(withKey("none")
                .asks()
                .body(Map.of("name", workspace, "plan", plan))
                .post("/account")
                .then()
                .statusCode(200)
                .extract()
                .path("key"));
    }

    Customer onAnotherMachine() {
        return withKey(key);
    }

    RequestSpecification asks() {
        return given().header("X-Forwarded-For", address)
                .header("X-API-Key", key)
                .contentType("application/json");
    }

    Flood floods(int calls, String path) {
        URI uri = URI.create("http://127.0.0.1:" + RestAssured.port + path);
        return Flood.of(
                calls, 32, _ -> HttpRequest.newBuilder(uri).headers("X-Forwarded-For", address, "X-API-Key", key));
    }

    /** The first refusal, since a permit may have drained since the last call. */
    io.restassured.response.Response refusedAt(String path) {
        return Stream.generate(() -> asks().get(path))
                .limit(2000)
                .filter(response -> response.statusCode() == 429)
                .findFirst()
                .orElseThrow();
    }

    static long number(io.restassured.response.Response response, String header) {
        return Long.parseLong(response.header(header));
    }
}
