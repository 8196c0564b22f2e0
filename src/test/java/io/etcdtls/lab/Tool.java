package io.etcdtls.lab;

import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/** The product, run as a user runs it: through its launcher, with standard input closed. */
public final class Tool {
    /** The launcher in the project's root, which is where Maven runs tests. */
    public static final Path LAUNCHER = Path.of("etcdtls").toAbsolutePath();

    private Tool() {}

    /** The JAVA_HOME of the newest Java that the lab has. */
    public static Path newestJava() {
        return Cache.newestJava();
    }

    public static Result run(String... args) {
        return start(args).finish();
    }

    public static Result run(Map<String, String> environment, String... args) {
        return start(environment, args).finish();
    }

    public static Result run(Path launcher, Map<String, String> environment, String... args) {
        return start(launcher, environment, args).finish();
    }

    public static Running start(String... args) {
        return start(Map.of(), args);
    }

    public static Running start(Map<String, String> environment, String... args) {
        return start(LAUNCHER, environment, args);
    }

    public static Running start(Path launcher, Map<String, String> environment, String... args) {
        // A background job inherits SIGINT as ignored, and a JVM then installs no handler for it.
        List<String> command = new ArrayList<>(List.of("env", "--default-signal=INT", launcher.toString()));
        command.addAll(List.of(args));
        ProcessBuilder builder = new ProcessBuilder(command);
        builder.environment().putAll(environment);
        return Io.unchecked(() -> {
            Process process = builder.start();
            process.getOutputStream().close();
            return new Running(process);
        });
    }
}
