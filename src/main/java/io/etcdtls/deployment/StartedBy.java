package io.etcdtls.deployment;

import java.util.List;
import java.util.Map;
import java.util.Optional;

/** What a plan or the command line says starts a member. With nothing said, the deployment is found on the host. */
public record StartedBy(String unit, String restartCommand, String environmentFile) {
    public static final StartedBy UNKNOWN = new StartedBy("", "", "");

    public static StartedBy service(String name) {
        return new StartedBy(name.endsWith(".service") ? name : name + ".service", "", "");
    }

    /** A restart command, with the environment file that it passes on to etcd, which may be empty. */
    public static StartedBy command(String restartCommand, String environmentFile) {
        return new StartedBy("", restartCommand, environmentFile);
    }

    /** The keys of a member in a plan, in their order. A key that does not apply is empty. */
    public List<Map.Entry<String, String>> planKeys() {
        return List.of(
                Map.entry("unit", unit),
                Map.entry("restart-command", restartCommand),
                Map.entry("environment-file", environmentFile));
    }

    /** The value of --unit that says the same. */
    public Optional<String> unitOption() {
        return unit.isEmpty() ? Optional.empty() : Optional.of(unit);
    }

    /** Ends a sentence about where etcd was looked for. */
    public String scope() {
        return unit.isEmpty() ? "" : " under " + unit;
    }

    /** A restart command may hold a secret, so it is not shown. */
    @Override
    public String toString() {
        return !unit.isEmpty() ? unit : restartCommand.isEmpty() ? "unknown" : "restart command";
    }
}
