package dev.ratelimit;

import java.util.Optional;

/** How the current request was admitted. Inject it into a resource; the handles it gives outlive the request. */
public interface Admission {
    /** Who is calling. Empty if no annotated policy needed to know. */
    Optional<Caller> caller();

    /** The decision of the rate policy with the smallest share left. Empty if none counted this request. */
    Optional<Decision> decision();

    /** The request's bill with a rate policy. If the policy did not count this request, settling does nothing. */
    Bill bill(String policy);

    /** Keeps the request's slots past its end, until the returned handle is released. */
    Slot takeOverSlot();
}
