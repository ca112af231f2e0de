package dev.ratelimit.deployment;

import dev.ratelimit.testing.Shell;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.openqa.selenium.OutputType;
import org.openqa.selenium.chrome.ChromeDriver;
import org.openqa.selenium.chrome.ChromeDriverService;
import org.openqa.selenium.chrome.ChromeOptions;

/** Headless Chromium, which can reach loopback only. */
final class Browser implements AutoCloseable {
    private static final String FIND = """
            const find = (root, tag) => root.querySelector(tag) ??
                [...root.querySelectorAll('*')].map(node => node.shadowRoot && find(node.shadowRoot, tag)).find(Boolean);
            const page = find(document, arguments[0])?.shadowRoot;
            """;

    private final ChromeDriver driver = new ChromeDriver(
            new ChromeDriverService.Builder()
                    .usingDriverExecutable(new File(Shell.run(List.of("sh", "-c", "command -v chromedriver"))))
                    .build(),
            new ChromeOptions()
                    .addArguments(
                            "--headless",
                            "--disable-dev-shm-usage",
                            "--window-size=1280,720",
                            "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE localhost")
                    // Chromium has no sandbox for root, and will not start without being told so.
                    .addArguments(
                            "root".equals(System.getProperty("user.name")) ? List.of("--no-sandbox") : List.of()));

    void open(String path, String theme) {
        driver.executeCdpCommand(
                "Emulation.setEmulatedMedia",
                Map.of("features", List.of(Map.of("name", "prefers-color-scheme", "value", theme))));
        driver.get("http://localhost:8080" + path);
    }

    /** Evaluates an expression in which {@code page} is the shadow root of a component. */
    String in(String component, String expression) {
        return String.valueOf(driver.executeScript(FIND + "return page && (" + expression + ")", component));
    }

    void screenshot(String name) throws IOException {
        Files.write(Path.of("target", name + ".png"), driver.getScreenshotAs(OutputType.BYTES));
    }

    @Override
    public void close() {
        driver.quit();
    }
}
