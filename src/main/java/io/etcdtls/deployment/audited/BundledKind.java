package io.etcdtls.deployment.audited;

import io.etcdtls.deployment.CommandTracer;
import io.etcdtls.deployment.Deployment;
import io.etcdtls.deployment.DeploymentKind;
import io.etcdtls.deployment.EtcdProcess;
import io.etcdtls.deployment.SourceText;
import io.etcdtls.deployment.StartCommand;
import io.etcdtls.deployment.StartedBy;
import io.etcdtls.host.HostFiles;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** The etcd that k3s, RKE2 or MicroK8s brings. The first two write its whole configuration into one file at each start. */
public final class BundledKind implements DeploymentKind {
    private static final String CONFIG = "/server/db/etcd/config";
    private static final Pattern DATA_FOLDER =
            Pattern.compile("(?:data-dir|_DATA_DIR|[\\s']-d)[=:\\s\\\\'\"]++(/[^\\s'\"]*[^\\s'\"/])");

    private static final AuditedOnly.Refusal MICROK8S = new AuditedOnly.Refusal(
            "MicroK8s writes etcd's arguments file and certificates, which its API server uses too",
            "Use \"microk8s refresh-certs\", or edit /var/snap/microk8s/current/args/etcd and run \"snap restart microk8s.daemon-etcd\".",
            true);

    @Override
    public Optional<Deployment> startedProcess(EtcdProcess process, HostFiles files) {
        return process.command().arguments().stream()
                .map(SourceText::text)
                .filter(word -> !process.ownRoot() && word.startsWith("--config-file=") && word.endsWith(CONFIG))
                .findFirst()
                .map(flag -> read("k3s", flag.substring(flag.indexOf('=') + 1), files));
    }

    @Override
    public List<Deployment> findWithoutUnit(HostFiles files) {
        return Stream.of("k3s", "rke2")
                .flatMap(product -> dataFolders(product, files)
                        .map(folder -> folder + CONFIG)
                        .filter(config -> files.get(config).isFile())
                        .limit(1)
                        .map(config -> read(product, config, files)))
                .toList();
    }

    /** Also under a plan's restart command, the distribution would undo a change. */
    @Override
    public Deployment claim(Deployment found) {
        boolean microK8s = found.startedBy().unit().startsWith("snap.microk8s.");
        boolean k3s = found.settings().value("config-file").endsWith(CONFIG)
                && !found.startedBy().restartCommand().isEmpty();
        if (!microK8s && !k3s) {
            return found;
        }
        return new AuditedOnly(
                found.label(),
                found.definition().orElse(found.settings().value("config-file")),
                found.user(),
                found.startedBy(),
                found.configuration(),
                k3s ? refusal("k3s") : MICROK8S,
                files -> found.reread(files, found.command()));
    }

    /** The data folders that a flag, a variable or config.yaml names, and then the default. */
    private static Stream<String> dataFolders(String product, HostFiles files) {
        String yaml = "/etc/rancher/" + product + "/config.yaml";
        String unit = "/etc/systemd/system/" + product + ".service";
        List<String> places = List.of(unit, unit + ".env", "/etc/init.d/" + product, "/etc/default/" + product, yaml);
        files.prefetch(places);
        List<String> paths = new ArrayList<>(places);
        for (String folder : List.of(unit + ".d", yaml + ".d")) {
            files.get(folder).children().forEach(name -> paths.add(folder + "/" + name));
        }
        Stream<String> named = paths.stream()
                .flatMap(path ->
                        DATA_FOLDER.matcher(files.get(path).content().text()).results())
                .map(match -> match.group(1));
        return Stream.concat(named, Stream.of("/var/lib/rancher/" + product));
    }

    private static Deployment read(String product, String config, HostFiles files) {
        CommandTracer tracer = new CommandTracer(files);
        StartCommand etcd = new StartCommand(
                List.of(new SourceText("etcd", config), new SourceText("--config-file=" + config, config)), Map.of());
        return new AuditedOnly(
                product,
                config,
                "",
                StartedBy.UNKNOWN,
                tracer.configuration(Optional.of(etcd)),
                refusal(product),
                other -> read(product, config, other));
    }

    private static AuditedOnly.Refusal refusal(String product) {
        return new AuditedOnly.Refusal(
                product
                        + " writes etcd's config file and certificates each time it starts, and would overwrite the change",
                "Restart " + product + " to renew certificates that have expired, or use \"" + product
                        + " certificate rotate\" or \"rotate-ca\". Settings go under etcd-arg in its config.yaml.",
                true);
    }
}
