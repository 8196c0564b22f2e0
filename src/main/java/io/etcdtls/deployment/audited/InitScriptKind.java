package io.etcdtls.deployment.audited;

import io.etcdtls.deployment.CommandTracer;
import io.etcdtls.deployment.Deployment;
import io.etcdtls.deployment.DeploymentKind;
import io.etcdtls.deployment.SourceText;
import io.etcdtls.deployment.StartCommand;
import io.etcdtls.deployment.StartedBy;
import io.etcdtls.host.HostFiles;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;

/** Finds the SysV and OpenRC scripts that start etcd. */
public final class InitScriptKind implements DeploymentKind {
    private static final List<String> FOLDERS = List.of("/etc/init.d", "/etc/rc.d/init.d");

    @Override
    public List<Deployment> findWithoutUnit(HostFiles files) {
        files.prefetch(FOLDERS);
        // On Red Hat one folder is a link to the other.
        Map<String, String> scripts = new TreeMap<>();
        FOLDERS.forEach(folder -> files.get(folder).children().stream()
                .filter(name -> !name.matches("\\..*|.*(~|\\.(bak|old|orig|dpkg-\\w+|rpm\\w+|apk-new))"))
                .forEach(name -> scripts.putIfAbsent(name, folder + "/" + name)));
        files.prefetch(scripts.values());
        return scripts.values().stream()
                .filter(path -> (path + files.get(path).content().text()).contains("etcd"))
                .map(path -> read(path, files))
                .toList();
    }

    private static Deployment read(String path, HostFiles files) {
        CommandTracer tracer = new CommandTracer(files);
        tracer.changeTo("/");
        List<SourceText> words = new SourceText("", path).each(List.of("sh", path, "start"));
        Optional<StartCommand> etcd = AuditedOnly.follow(tracer, new StartCommand(words, Map.of()));
        return new AuditedOnly(
                "init script",
                path,
                tracer.user(),
                StartedBy.UNKNOWN,
                tracer.configuration(etcd),
                AuditedOnly.needsRestartCommand("the init script " + path, path + " restart"),
                other -> read(path, other));
    }
}
