package io.etcdtls.deployment.systemd;

import io.etcdtls.cluster.HostFile;
import io.etcdtls.deployment.CommandTracer;
import io.etcdtls.deployment.SourceText;
import io.etcdtls.deployment.StartCommand;
import io.etcdtls.deployment.Yaml;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Snaps that run etcd. The wrapper of etcd's own passes on one config file, and it can read nothing outside its folder. */
final class Snap {
    private static final String FOLDER = "/var/snap/etcd/common";
    static final String TLS_FOLDER = FOLDER + "/etcdtls";

    private static final Pattern BUNDLED = Pattern.compile("(?:\\S*/)?snap run ([a-z0-9-]+)\\.([\\w-]*etcd[\\w-]*)");

    private Snap() {}

    static Optional<StartCommand> unwrap(StartCommand command, CommandTracer tracer) {
        SourceText program = command.arguments().get(0);
        boolean snap = HostFile.name(program.text()).equals("snap")
                ? command.arguments().stream()
                        .skip(1)
                        .anyMatch(word -> word.text().startsWith("etcd"))
                : program.text().startsWith("/snap/bin/etcd");
        if (!snap) {
            return bundled(command, tracer);
        }
        tracer.keepTlsFilesIn(TLS_FOLDER);
        Stream<String> config = Stream.of("etcd.conf.yml", "etcd.conf")
                .map(file -> FOLDER + "/" + file)
                .filter(path -> tracer.files().get(path).exists())
                .limit(1)
                .map(path -> "--config-file=" + path);
        return Optional.of(new StartCommand(
                Stream.concat(Stream.of("etcd"), config).map(program::with).toList(), command.variables()));
    }

    /** Another snap's etcd, such as MicroK8s's, starts as its snap.yaml says and with snapd's variables. */
    private static Optional<StartCommand> bundled(StartCommand command, CommandTracer tracer) {
        Matcher app = BUNDLED.matcher(SourceText.join(command.arguments()));
        if (!app.matches()) {
            return Optional.empty();
        }
        String name = app.group(1);
        String revision =
                HostFile.name(tracer.files().get("/snap/" + name + "/current").realPath());
        String folder = "/snap/" + name + "/" + revision;
        SourceText origin = new SourceText("", folder + "/meta/snap.yaml");
        Map<String, SourceText> variables = new HashMap<>(command.variables());
        Map.of(
                        "SNAP",
                        folder,
                        "SNAP_NAME",
                        name,
                        "SNAP_REVISION",
                        revision,
                        "SNAP_DATA",
                        "/var" + folder,
                        "SNAP_COMMON",
                        "/var/snap/" + name + "/common")
                .forEach((variable, value) -> variables.put(variable, origin.with(value)));
        try {
            String line = Yaml.parse(
                            tracer.files().get(origin.where()).content().text())
                    .at("apps", app.group(2), "command")
                    .text();
            String script = "exec " + (line.startsWith("$") ? "" : "$SNAP/") + line;
            return Optional.of(new StartCommand(origin.each(List.of("sh", "-c", script)), variables));
        } catch (Yaml.Malformed e) {
            return Optional.empty();
        }
    }
}
