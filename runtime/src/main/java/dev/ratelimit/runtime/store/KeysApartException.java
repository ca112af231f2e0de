package dev.ratelimit.runtime.store;

/** A store did not run a group because its keys are, for now, on different nodes. It can take them one by one. */
public final class KeysApartException extends RuntimeException {
    private static final long serialVersionUID = 1;

    public KeysApartException() {
        super("the keys of a group are on different nodes", null, false, false);
    }
}
