package dev.ratelimit;

/**
 * The body of a 429. Annotate a bean with {@code @Identifier("name")} or {@code @Named("name")}, and set
 * {@code format=name}. It may run on an event loop, outside the request scope.
 */
public interface RefusalFormat {
    String contentType();

    /** The body, which is sent as UTF-8. */
    String body(Refusal refusal);
}
