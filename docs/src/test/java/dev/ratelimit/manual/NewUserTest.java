package dev.ratelimit.manual;

import static org.assertj.core.api.Assertions.assertThat;

import dev.ratelimit.testing.Service;
import dev.ratelimit.testing.Shell;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Follows the README in an empty folder, with this checkout behind a git URL. */
class NewUserTest {
    @Test
    void theReadmeLeadsToA429WithNoOptionalJar(@TempDir Path repository, @TempDir Path home) throws IOException {
        for (Path file : Project.files()) {
            Files.createDirectories(repository.resolve(file).getParent());
            Files.copy(Project.ROOT.resolve(file), repository.resolve(file));
        }
        run(
                repository,
                "git init -q && git add -A && git -c user.name=test -c user.email=test@example.org -c commit.gpgsign=false commit -qm Copy");

        List<String> steps = Project.codeBlocks("README.md", "sh");
        run(
                home,
                steps.getFirst().replace("<this repository>", repository.toUri().toString()));
        Path application = home.resolve("hello");
        Files.writeString(
                application.resolve("src/main/java/Hello.java"),
                Project.codeBlocks("README.md", "java").getFirst());
        Files.writeString(
                application.resolve("src/main/resources/application.properties"),
                Project.codeBlocks("README.md", "properties").getFirst());
        run(application, "mvn -B -q package");

        try (Service service = Service.start(application.resolve("target/quarkus-app/quarkus-run.jar"), "");
                Stream<Path> jars = Files.list(application.resolve("target/quarkus-app/lib/main"))) {
            assertThat(Stream.generate(() -> service.get("/hello").statusCode()).limit(4))
                    .containsExactly(200, 200, 200, 429);
            assertThat(jars.map(jar -> jar.getFileName().toString()))
                    .anyMatch(jar -> jar.contains("quarkus-rate-limit"))
                    .noneMatch(jar -> jar.matches(
                                    ".*(redis|micrometer|opentelemetry|openapi|health|jwt|rest-client|reactive-client|quarkus-security-[0-9]|databind).*")
                            && !jar.startsWith("io.quarkus.security."));
        }
    }

    private static void run(Path folder, String script) {
        Shell.run(new ProcessBuilder("bash", "-ec", script).directory(folder.toFile()));
    }
}
