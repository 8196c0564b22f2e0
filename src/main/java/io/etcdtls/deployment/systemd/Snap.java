package io.etcdtls.deployment.systemd;

import io.etcdtls.cluster.HostFile;
import io.etcdtls.deployment.CommandTracer;
import io.etcdtls.deployment.SourceText;
import io.etcdtls.deployment.StartCommand;
import java.util.Optional;
import java.util.stream.Stream;

/** etcd's snap. Its wrapper passes on one config file, and it can read nothing outside its own folder. */
final class Snap {
    private static final String FOLDER = "/var/snap/etcd/common";
    static final String TLS_FOLDER = FOLDER + "/etcdtls";

    private Snap() {}

    static Optional<StartCommand> unwrap(StartCommand command, CommandTracer tracer) {
        SourceText program = command.arguments().get(0);
        boolean snap = HostFile.name(program.text()).equals("snap")
                ? command.arguments().stream()
                        .skip(1)
                        .anyMatch(word -> word.text().startsWith("etcd"))
                : program.text().startsWith("/snap/bin/etcd");
        if (!snap) {
            return Optional.empty();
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
}
