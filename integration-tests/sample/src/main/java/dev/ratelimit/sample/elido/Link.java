package dev.ratelimit.sample.elido;

/** A short link. */
public record Link(String slug, String url) {}
