package io.etcdtls.planfile;

import io.etcdtls.cluster.Durations;
import io.etcdtls.cluster.Goal;
import io.etcdtls.cluster.Side;
import io.etcdtls.cluster.Stop;
import io.etcdtls.cluster.Transport;
import io.etcdtls.deployment.Yaml;
import io.etcdtls.pki.CertificateFolder;
import io.etcdtls.survey.MemberLocation;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.Optional;

/** Writes a plan that a person can read: short, commented, and with only what differs from the defaults. */
public final class PlanWriter {
    private final Plan plan;
    private final StringBuilder text = new StringBuilder();

    private PlanWriter(Plan plan) {
        this.plan = plan;
    }

    /**
     * The text of the plan.
     *
     * @param seen for each member, a comment on what was found there
     */
    public static String write(Plan plan, Map<String, String> seen) {
        return new PlanWriter(plan).render(seen);
    }

    private String render(Map<String, String> seen) {
        text.append("# An etcdtls plan. It holds no secrets. Relative paths start at this file's folder.\n");
        text.append("version: ")
                .append(Plan.VERSION)
                .append("\n# The plan is refused on any other cluster.\ncluster-id: ")
                .append(Yaml.quote(plan.clusterId()))
                .append("\n\nmembers:\n");
        for (MemberLocation location : plan.members()) {
            Optional.ofNullable(seen.get(location.name()))
                    .ifPresent(note -> text.append("  # ")
                            .append(note.replaceAll("[^ -~]", "?"))
                            .append('\n'));
            line("  - name", location.name());
            line("    host", location.host());
            location.startedBy().planKeys().forEach(key -> line("    " + key.getKey(), key.getValue()));
            line("    pid-file", location.pidFile());
            line("    log-file", location.logFile());
        }
        text.append('\n');
        certificates();
        Goal goal = plan.goal();
        text.append(
                "\n# keep: as it is found. loopback: http on loopback only. close: https only. open: http beside https.\n");
        line("plaintext", goal.plaintext().label());
        text.append("# After plaintext closes on a member, watch its log this long for clients left behind.\n");
        line("canary", Durations.format(plan.canary()));
        line("only", goal.sides().size() > 1 ? "" : goal.secures(Side.PEER) ? "peers" : "clients");
        text.append(goal.clientCertificates() ? "" : "client-certificates: false\n")
                .append(goal.advertiseHttps() ? "advertise-https: true\n" : "")
                .append(plan.allowDowntime() ? "allow-downtime: true\n" : "");
        text.append(goal.sparePort() == Goal.DEFAULT_SPARE_PORT ? "" : "spare-port: " + goal.sparePort() + "\n");
        line("settle", plan.settle().isZero() ? "" : Durations.format(plan.settle()));
        line("stop", plan.stop() == Stop.AUTO ? "" : plan.stop().label());
        String snapshots = relative(plan.file(), plan.snapshotFolder());
        line("snapshot-folder", snapshots.equals(".") ? "" : snapshots);
        Plan.Connection connection = plan.connection();
        section("hosts", () -> {
            line(
                    "  transport",
                    connection
                            .transport()
                            .filter(chosen -> chosen != Transport.SSHJ)
                            .map(Transport::label)
                            .orElse(""));
            path("  ssh-config", connection.sshConfig());
            path("  sudo-password-file", connection.sudoPasswordFile());
            text.append(plan.sudo() ? "" : "  sudo: false\n");
            line("  tls-folder", plan.tlsFolder());
            line("  snapshot-folder", plan.hostSnapshotFolder());
            line("  state-folder", plan.stateFolder().equals(Plan.DEFAULT_STATE_FOLDER) ? "" : plan.stateFolder());
        });
        section("etcd", () -> {
            line("  user", connection.user().orElse(""));
            path("  password-file", connection.passwordFile());
            path("  cacert", connection.cacert());
            path("  cert", connection.cert());
            path("  key", connection.key());
            line("  api", connection.v2() ? "v2" : "");
        });
        section(
                "settings",
                () -> plan.settings()
                        .forEach((key, value) -> text.append("  ")
                                .append(key)
                                .append(": ")
                                .append(scalar(value))
                                .append('\n')));
        section(
                "applications",
                () -> plan.applications()
                        .forEach(application ->
                                text.append("  - ").append(application.entry()).append('\n')));
        return text.toString();
    }

    /** The "certificates" section alone. */
    public static String certificates(Plan plan) {
        PlanWriter writer = new PlanWriter(plan);
        writer.certificates();
        return writer.text.toString().stripTrailing();
    }

    private void certificates() {
        CertificateFolder folder = plan.certificates().folder();
        text.append("certificates:\n");
        line("  folder", relative(plan.file(), folder.folder()));
        if (folder.signer().isPresent()) {
            text.append("  # Signs what etcdtls issues and renews. It runs in this file's folder.\n");
            line(
                    "  sign-command",
                    folder.signer().get().from(Plan.folderOf(plan.file())).command());
            text.append(plan.certificates().issue() ? "" : "  issue: false\n");
        } else if (plan.certificates().issue()) {
            text.append(
                    "  # etcdtls issues what this folder lacks. No host gets a CA's key, except where kubeadm keeps one.\n  issue: true\n");
        }
        path("  ca-passphrase-file", folder.passphrase().file());
        text.append(plan.certificates().onHosts() ? "  on-hosts: true\n" : "");
        CertificateFolder.ROLES.forEach(role -> line("  " + role, folder.paths().getOrDefault(role, "")));
    }

    private void section(String name, Runnable body) {
        int start = text.length();
        body.run();
        if (text.length() > start) {
            text.insert(start, "\n" + name + ":\n");
        }
    }

    /** A pipe or a descriptor is gone by the next run, so only a file is remembered. */
    private void path(String key, Optional<Path> path) {
        path.filter(file -> Files.isRegularFile(file) && !file.startsWith("/dev") && !file.startsWith("/proc"))
                .ifPresent(file -> line(key, relative(plan.file(), file)));
    }

    private void line(String key, String value) {
        if (!value.isEmpty()) {
            text.append(key).append(": ").append(scalar(value)).append('\n');
        }
    }

    static String scalar(String value) {
        return value.matches("([A-Za-z/][\\w@./-]*|\\d+m?s)") && !value.matches("(?i)true|false|yes|no|on|off|null|y|n")
                ? value
                : Yaml.quote(value);
    }

    /** Relative where the path lies below the plan, so that the folder can be moved as a whole. */
    public static String relative(Path planFile, Path path) {
        Path base = Plan.folderOf(planFile).toAbsolutePath().normalize();
        Path full = path.toAbsolutePath().normalize();
        return full.equals(base) ? "." : (full.startsWith(base) ? base.relativize(full) : full).toString();
    }
}
