package dev.ratelimit.runtime.config;

/** An optional part of the extension that has settings of its own to check before the application starts. */
public interface StartupCheck {
    void report(Settings settings);
}
