package dev.ratelimit.runtime.store.redis;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import io.vertx.redis.client.Command;
import io.vertx.redis.client.Request;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.HexFormat;

/** The Lua script, and the two ways to call it. */
public record Script(String text, String sha) {
    public static final String RESOURCE = "dev/ratelimit/runtime/store/redis/decide.lua";

    static Script load() {
        try (InputStream in = requireNonNull(Script.class.getResourceAsStream("/" + RESOURCE), RESOURCE)) {
            return of(new String(in.readAllBytes(), UTF_8));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    static Script of(String text) {
        try {
            byte[] sha = MessageDigest.getInstance("SHA-1").digest(text.getBytes(UTF_8));
            return new Script(text, HexFormat.of().formatHex(sha));
        } catch (NoSuchAlgorithmException e) {
            throw new IllegalStateException(e);
        }
    }

    Request bySha() {
        return Request.cmd(Command.EVALSHA).arg(sha);
    }

    /** Also leaves the script in the cache of the node that runs it. */
    Request byText() {
        return Request.cmd(Command.EVAL).arg(text);
    }
}
