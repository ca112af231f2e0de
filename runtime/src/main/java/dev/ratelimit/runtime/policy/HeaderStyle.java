package dev.ratelimit.runtime.policy;

/** A family of response headers. */
public enum HeaderStyle {
    X_RATELIMIT,
    IETF_DRAFT_11,
    NONE
}
