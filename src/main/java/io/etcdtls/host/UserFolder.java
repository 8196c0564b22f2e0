package io.etcdtls.host;

import java.nio.file.Path;
import java.util.Map;
import java.util.Optional;

/** Where the XDG base directory specification puts the tool's own files on this machine. */
public enum UserFolder {
    CACHE("XDG_CACHE_HOME", ".cache"),
    STATE("XDG_STATE_HOME", ".local/state");

    private final String variable;
    private final String underHome;

    UserFolder(String variable, String underHome) {
        this.variable = variable;
        this.underHome = underHome;
    }

    public Path in(Map<String, String> environment) {
        return absolute(environment, variable)
                .orElseGet(() -> absolute(environment, "HOME")
                        .orElseGet(() -> Path.of(System.getProperty("user.home")))
                        .resolve(underHome))
                .resolve("etcdtls");
    }

    /** The specification says to ignore a value that is empty or relative. */
    private static Optional<Path> absolute(Map<String, String> environment, String name) {
        return Optional.ofNullable(environment.get(name)).map(Path::of).filter(Path::isAbsolute);
    }
}
