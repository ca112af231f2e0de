package dev.ratelimit;

/** A held place in a {@code concurrent} policy. One that is never released ends after {@code max-hold}. */
public interface Slot extends AutoCloseable {
    /** Frees the slot, from any thread and without blocking. Calling it again does nothing. */
    void release();

    @Override
    default void close() {
        release();
    }
}
