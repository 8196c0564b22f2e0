package io.etcdtls.audit;

import static java.util.stream.Collectors.joining;

import io.etcdtls.cluster.Side;
import io.etcdtls.cluster.Url;
import io.etcdtls.deployment.Editor;
import io.etcdtls.deployment.NotInControl;
import io.etcdtls.deployment.Settings;
import io.etcdtls.pki.Credentials;
import io.etcdtls.survey.AutoTls;
import io.etcdtls.survey.Node;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Stream;

/** Can we prove that our edits would reach etcd, and restart it? Where not, this says what to change by hand. */
final class DeploymentCheck implements Check.PerHost {
    @Override
    public void run(Outlook outlook, Node node, Report report) {
        if (node.problem().isPresent() || node.hidden()) {
            return;
        }
        if (!node.readable()) {
            if (node.deployment().problems().isEmpty()) {
                report.error(
                        FindingId.DEPLOYMENT_UNSUPPORTED,
                        node.location().host(),
                        "Nothing that starts etcd was found here.",
                        "A copy of a host needs its systemd units, static pod manifests, init scripts or supervisord's files, and the files that they name.");
            }
            return;
        }
        if (node.settings().has(Settings.HTTP_LISTENERS)
                && outlook.toSecure(node, Side.CLIENT)
                && outlook.survey().lacksTls(node, Side.CLIENT)) {
            report.errorIf(
                    outlook.wanted().isPresent(),
                    FindingId.DEPLOYMENT_UNSUPPORTED,
                    node.where(Settings.HTTP_LISTENERS),
                    "With listen-client-http-urls, the client port cannot serve http and https together.",
                    "Remove that setting for the migration, or set \"only: peers\" in the plan.");
        }
        if (outlook.wanted().isEmpty() || Arrays.stream(Side.values()).anyMatch(side -> outlook.toSecure(node, side))) {
            tryEdit(outlook, node, report);
        }
    }

    private static void tryEdit(Outlook outlook, Node node, Report report) {
        Map<String, String> changes = new TreeMap<>();
        Editor editor = node.editor(
                outlook.wanted().map(wanted -> wanted.terms().tlsFolder()).orElse(""));
        for (Side side : Side.values()) {
            if (outlook.toSecure(node, side)) {
                for (String key : List.of(side.listen(), side.advertise())) {
                    changes.put(
                            key,
                            Url.join(node.settings().urls(key).stream()
                                    .map(Url::https)
                                    .toList()));
                }
                Stream.of(side.certFile(), side.keyFile(), side.caFile())
                        .forEach(key -> changes.put(key, editor.folder() + "/" + key.replace("-file", ".pem")));
                // Files that are on the host already stay where they are.
                if (outlook.wanted().filter(wanted -> wanted.supply().onHosts()).isPresent()) {
                    Credentials files = outlook.credentials(node, side);
                    files.pair().ifPresent(pair -> {
                        changes.put(side.certFile(), pair.certificate().where());
                        changes.put(side.keyFile(), pair.key().where());
                    });
                    files.trust().ifPresent(file -> changes.put(side.caFile(), file.where()));
                }
                changes.put(side.certAuth(), "true");
                if (AutoTls.applies(node.settings(), side)) {
                    changes.put(AutoTls.setting(side), "false");
                }
            }
        }
        try {
            editor.set(changes);
        } catch (NotInControl e) {
            String flags = changes.entrySet().stream()
                    .map(change -> "--" + change.getKey() + "=" + change.getValue())
                    .collect(joining(" "));
            String remedy = e.remedy().orElse(node.deployment().remedy(flags, editor.folder()));
            report.errorIf(
                    outlook.wanted().isPresent(),
                    FindingId.DEPLOYMENT_UNSUPPORTED,
                    node.where("listen-peer-urls"),
                    "etcdtls cannot change this member: " + e.getMessage() + ".",
                    remedy);
        }
    }
}
