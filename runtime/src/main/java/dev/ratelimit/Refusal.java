package dev.ratelimit;

import java.util.List;

/**
 * Why a request was refused.
 *
 * @param decision that of the refusing policy with the longest wait
 * @param violatedPolicies every policy that refused
 * @param perAddress whether that decision's policy counts {@code per=ip}
 */
public record Refusal(Decision decision, List<String> violatedPolicies, boolean perAddress) {}
