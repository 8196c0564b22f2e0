package io.etcdtls.deployment;

import java.util.List;
import java.util.Optional;

/**
 * One {@code docker run}, or the same command of podman or nerdctl.
 *
 * @param engine the client's name, with the place of the command
 * @param options in their order, by their long names
 * @param variables every assignment that the options make, a later one beating an earlier
 * @param sharedScript whether the command is in a script that other units run too
 * @param labelled whether a mount needs an SELinux label to be readable inside
 */
public record ContainerRun(
        SourceText engine,
        List<Option> options,
        List<EnvironmentFile.Assignment> variables,
        EtcdImage image,
        boolean sharedScript,
        boolean labelled) {

    /** A switch that is given alone has the value "true". */
    public record Option(String name, SourceText value) {
        public String text() {
            return name + "=" + value.text();
        }
    }

    public Optional<SourceText> last(String name) {
        return options.stream()
                .filter(option -> option.name().equals(name))
                .map(Option::value)
                .reduce((earlier, later) -> later);
    }

    public String value(String name) {
        return last(name).map(SourceText::text).orElse("");
    }

    /** The container's name, unless the engine or a command picks it. */
    public Optional<String> name() {
        return last("--name").map(SourceText::text).filter(name -> !name.contains(SourceText.UNKNOWN));
    }

    /** Whether the client leaves at once, so that neither etcd's output nor its end reaches the unit. */
    public boolean detached() {
        return value("--detach").equals("true");
    }

    /** Whether the command stands in a unit's own line, and not in a script. */
    public boolean inUnit() {
        return engine.file().matches(".*\\.(service|container|conf)");
    }

    /** What an engine's "logs" needs to print all since a time in epoch seconds or, given none, the recent lines. */
    public static List<String> logOptions(Optional<String> since) {
        return since.map(seconds -> List.of("--since", seconds)).orElse(List.of("--since", "15m", "--tail", "300"));
    }

    /** Options may hold secrets. */
    @Override
    public String toString() {
        return engine.text() + " run";
    }
}
