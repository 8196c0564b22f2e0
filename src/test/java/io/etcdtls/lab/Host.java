package io.etcdtls.lab;

import java.io.File;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;

/** One systemd-nspawn container. */
final class Host {
    private static final String SCRIPT =
            Path.of("src/test/lab/host").toAbsolutePath().toString();

    private final int number;
    private final String version;
    private final Layout layout;
    private final Path home;
    private Process container;

    Host(int number, String version, Layout layout, Path state) {
        this.number = number;
        this.version = version;
        this.layout = layout;
        this.home = state.resolve("m" + number);
    }

    static String address(int number) {
        return "10.77.0." + (10 + number);
    }

    static String address6(int number) {
        return "fd77::" + (10 + number);
    }

    /** Does the same on several hosts at once. */
    static void together(List<Host> hosts, Consumer<Host> work) {
        CompletableFuture.allOf(hosts.stream()
                        .map(host ->
                                CompletableFuture.runAsync(() -> work.accept(host), task -> new Thread(task).start()))
                        .toArray(CompletableFuture<?>[]::new))
                .join();
    }

    Layout layout() {
        return layout;
    }

    Scripts scripts() {
        return new Scripts(layout);
    }

    String name() {
        return "m" + number;
    }

    String version() {
        return version;
    }

    String unit() {
        return layout.unit();
    }

    Path root() {
        return home.resolve("root");
    }

    void create(Map<String, String> settings) {
        String layers = (layout.engine().isPresent() ? Cache.ENGINES + ":" : "") + Cache.ROOTFS;
        Command.must(SCRIPT, "create", name(), layers, address(number), address6(number));
        if (!Cache.etcd(version).startsWith(Cache.ROOTFS)) {
            Command.must("install", Cache.etcd(version).toString(), root() + "/usr/bin/etcd");
        }
        layout.engine()
                .ifPresentOrElse(
                        engine -> write(ContainerFiles.of(layout, number, settings, engine.install(root()))), () -> {
                            write(ServiceFiles.of(layout, settings));
                            Command.must("systemctl", "--root", root().toString(), "enable", unit());
                        });
    }

    private void write(Map<String, String> files) {
        files.forEach((path, text) -> {
            Io.write(root().resolve(path), text);
            if (text.startsWith("#!")) {
                Command.must("chmod", "755", root().resolve(path).toString());
            }
        });
    }

    void boot() {
        List<String> command = new ArrayList<>(List.of(SCRIPT, "boot", name()));
        layout.engine().ifPresent(engine -> command.addAll(engine.bootOptions(home)));
        container = Io.unchecked(() -> new ProcessBuilder(command)
                .redirectInput(new File("/dev/null"))
                .redirectErrorStream(true)
                .redirectOutput(home.resolve("console.log").toFile())
                .start());
    }

    /** Waits for the host to boot, and loads its images. */
    void startEngine() {
        if (!Poll.until(Duration.ofSeconds(90), () -> isActive("ssh"))) {
            throw new AssertionError(log());
        }
        run("set -e\n" + layout.engine().orElseThrow().start()).expect(0);
    }

    /** Whether sshd and etcd's unit have both told systemd that they run. */
    boolean isUp() {
        return isActive("ssh") && isActive(unit());
    }

    private boolean isActive(String unit) {
        if (!container.isAlive()) {
            throw new AssertionError(log());
        }
        return init().isPresent() && run("systemctl is-active " + unit).exit() == 0;
    }

    Result run(String script) {
        long init = init().orElseThrow(() -> new AssertionError(log())).pid();
        List<String> command = new ArrayList<>(List.of("nsenter", "-t", Long.toString(init), "-a", "-r", "-w"));
        command.addAll(List.of("env", "-i", "PATH=/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin", "HOME=/root"));
        command.addAll(List.of("bash", "-c", script));
        return Command.run(command);
    }

    String log() {
        return init().isPresent()
                ? name() + ":\n"
                        + run("journalctl --no-pager -n 25 -u ssh -u " + unit()).out()
                        + layout.engine()
                                .map(engine -> run("{ " + engine.log() + "; } | tail -n 25")
                                        .out())
                                .orElse("")
                : name() + " is not running:\n" + Io.read(home.resolve("console.log"));
    }

    void remove() {
        if (container != null) {
            // The end of a PID namespace's first process takes the rest along.
            boolean ended = Poll.until(Duration.ofSeconds(30), () -> {
                container.children().forEach(ProcessHandle::destroyForcibly);
                return !container.isAlive();
            });
            if (!ended) {
                container.destroyForcibly();
            }
        }
        Command.must(SCRIPT, "remove", name());
    }

    private Optional<ProcessHandle> init() {
        return container
                .children()
                .filter(child -> child.info().command().orElse("").endsWith("/systemd"))
                .findFirst();
    }
}
