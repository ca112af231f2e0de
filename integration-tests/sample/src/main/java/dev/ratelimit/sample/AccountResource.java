package dev.ratelimit.sample;

import dev.ratelimit.Admission;
import dev.ratelimit.RateLimited;
import dev.ratelimit.RateLimiter;
import dev.ratelimit.Usage;
import jakarta.ws.rs.GET;
import jakarta.ws.rs.POST;
import jakarta.ws.rs.PUT;
import jakarta.ws.rs.Path;
import java.util.List;

/** Sign-up, billing and usage. A caller that is out of permits can still look at its usage, and upgrade. */
@Path("/account")
public class AccountResource {
    public record SignUp(String name, String plan) {}

    public record ApiKey(String key) {}

    private final Accounts accounts;
    private final RateLimiter limiter;
    private final Admission admission;

    AccountResource(Accounts accounts, RateLimiter limiter, Admission admission) {
        this.accounts = accounts;
        this.limiter = limiter;
        this.admission = admission;
    }

    @POST
    @RateLimited(limit = "100/hour")
    public ApiKey signUp(SignUp request) {
        return new ApiKey(accounts.open(request.name(), request.plan()));
    }

    @PUT
    @Path("plan/{plan}")
    @RateLimited(limit = "10/min")
    public void changePlan(String plan) {
        accounts.changePlan(admission.caller().orElseThrow(), plan);
    }

    @GET
    @Path("usage")
    @RateLimited(limit = "60/min")
    public List<Usage> usage() {
        return limiter.quota(RateLimited.DEFAULT, admission.caller().orElseThrow())
                .usage();
    }
}
