package dev.ratelimit.recipes;

import dev.ratelimit.Admission;
import dev.ratelimit.Bill;
import dev.ratelimit.RateLimited;
import io.smallrye.mutiny.Multi;
import jakarta.ws.rs.POST;
import jakarta.ws.rs.Path;
import jakarta.ws.rs.Produces;
import jakarta.ws.rs.core.MediaType;
import java.util.concurrent.atomic.AtomicLong;

@Path("/completions")
public class CompletionResource {
    /** The application's own model, which emits one token at a time. */
    public interface Model {
        Multi<String> complete(String prompt);
    }

    private final Model model;
    private final Admission admission;

    CompletionResource(Model model, Admission admission) {
        this.model = model;
        this.admission = admission;
    }

    @POST
    @Produces(MediaType.SERVER_SENT_EVENTS)
    @RateLimited
    @RateLimited(value = "tokens", cost = 1000)
    public Multi<String> complete(String prompt) {
        Bill bill = admission.bill("tokens");
        AtomicLong tokens = new AtomicLong();
        return model.complete(prompt)
                .invoke(tokens::incrementAndGet)
                .onTermination()
                .invoke(() -> bill.settle(tokens.get()));
    }
}
