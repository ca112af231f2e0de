package dev.ratelimit.sample.elido;

import dev.ratelimit.Slot;
import jakarta.enterprise.context.ApplicationScoped;
import jakarta.ws.rs.NotFoundException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;

/** Imports links in the background, one a second. */
@ApplicationScoped
public class Imports {
    public record Job(UUID id) {}

    private final Links links;
    private final Map<UUID, Thread> running = new ConcurrentHashMap<>();

    Imports(Links links) {
        this.links = links;
    }

    Job start(List<Link> batch, Slot slot) {
        UUID id = UUID.randomUUID();
        Thread job = Thread.ofVirtual().unstarted(() -> run(id, batch, slot));
        running.put(id, job);
        job.start();
        return new Job(id);
    }

    private void run(UUID id, List<Link> batch, Slot slot) {
        try (slot) {
            for (Link link : batch) {
                Thread.sleep(Duration.ofSeconds(1));
                links.add(link);
            }
        } catch (InterruptedException cancelled) {
            Thread.currentThread().interrupt();
        } finally {
            running.remove(id);
        }
    }

    void cancel(UUID id) {
        Optional.ofNullable(running.get(id)).orElseThrow(NotFoundException::new).interrupt();
    }
}
