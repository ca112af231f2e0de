package dev.ratelimit.store;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.dynatrace.hash4j.hashing.Hasher64;
import com.dynatrace.hash4j.hashing.Hashing;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.security.SecureRandom;
import java.util.Arrays;
import java.util.Base64;
import org.jspecify.annotations.Nullable;

/** Names a bucket: a scope, such as a policy and plan, and a subject in it. The subject's text never leaves it. */
public final class BucketKey {
    // The seed is secret, so a client cannot look for keys that collide or crowd one part of a table.
    private static final Hasher64 HASHER = secretHasher();
    private static final long ODD_MULTIPLIER = 0x9E3779B97F4A7C15L;
    private static final int SCOPE_BYTES = 8;
    private static final int SUBJECT_BYTES = 16;
    private static final MessageDigest SHA_256 = sha256();

    private final Scope scope;
    private final char source;
    private final String subject;
    private final long fingerprint;
    private @Nullable Digest digest;

    private record Digest(String id, int spread) {}

    /** What the buckets of one policy and plan have in common. */
    public static final class Scope {
        private final long fingerprint;
        private final byte[] digest;

        public Scope(String name) {
            this.fingerprint = HASHER.hashBytesToLong(name.getBytes(UTF_8));
            this.digest = hash('s', name);
        }

        /** A key in this scope. Equal subjects with different source letters are different keys. */
        public BucketKey key(char source, String subject) {
            return new BucketKey(this, source, subject);
        }

        public BucketKey sameSubjectAs(BucketKey other) {
            return new BucketKey(this, other.source, other.subject);
        }
    }

    private BucketKey(Scope scope, char source, String subject) {
        this.scope = scope;
        this.source = source;
        this.subject = subject;
        this.fingerprint = HASHER.hashCharsToLong(subject) + (scope.fingerprint + source) * ODD_MULTIPLIER;
    }

    /** 32 URL-safe characters made with SHA-256, the same in every process and release. */
    public String id() {
        return digest().id();
    }

    /** A number from 0 to 255 for placing the key on a shard. One subject has the same in every scope. */
    public int spread() {
        return digest().spread();
    }

    /** A 64-bit hash that is far cheaper than {@link #id}, and holds only within this process. */
    public long fingerprint() {
        return fingerprint;
    }

    private Digest digest() {
        Digest known = digest;
        if (known == null) {
            byte[] hash = hash(source, subject);
            byte[] id = Arrays.copyOf(scope.digest, SCOPE_BYTES + SUBJECT_BYTES);
            System.arraycopy(hash, 0, id, SCOPE_BYTES, SUBJECT_BYTES);
            known = new Digest(Base64.getUrlEncoder().encodeToString(id), Byte.toUnsignedInt(hash[0]));
            digest = known;
        }
        return known;
    }

    private static byte[] hash(char source, String text) {
        try {
            MessageDigest sha = (MessageDigest) SHA_256.clone();
            sha.update((byte) source);
            return sha.digest(text.getBytes(UTF_8));
        } catch (CloneNotSupportedException e) {
            throw new IllegalStateException(e);
        }
    }

    private static MessageDigest sha256() {
        try {
            return MessageDigest.getInstance("SHA-256");
        } catch (NoSuchAlgorithmException e) {
            throw new IllegalStateException(e);
        }
    }

    private static Hasher64 secretHasher() {
        return Hashing.komihash5_0(new SecureRandom().nextLong());
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof BucketKey that && fingerprint == that.fingerprint;
    }

    @Override
    public int hashCode() {
        return (int) fingerprint;
    }

    @Override
    public String toString() {
        return id();
    }
}
