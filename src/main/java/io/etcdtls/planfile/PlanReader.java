package io.etcdtls.planfile;

import io.etcdtls.cluster.Failure;
import io.etcdtls.cluster.Goal;
import io.etcdtls.cluster.LocalFiles;
import io.etcdtls.cluster.Side;
import io.etcdtls.cluster.Stop;
import io.etcdtls.cluster.Transport;
import io.etcdtls.deployment.StartedBy;
import io.etcdtls.deployment.Yaml;
import io.etcdtls.pki.CaPassphrase;
import io.etcdtls.pki.CertificateFolder;
import io.etcdtls.pki.EarlierFiles;
import io.etcdtls.pki.SignCommand;
import io.etcdtls.survey.MemberLocation;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Collections;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/** Reads a plan file strictly: a key that is misspelt must not pass for a default. */
public final class PlanReader {
    static final List<String> KEYS = List.of(
            "version",
            "cluster-id",
            "name",
            "members",
            "certificates",
            "only",
            "plaintext",
            "advertise-https",
            "client-certificates",
            "spare-port",
            "canary",
            "settle",
            "stop",
            "allow-downtime",
            "snapshot-folder",
            "hosts",
            "etcd",
            "applications",
            "settings");
    static final List<String> APPLICATION_KEYS = List.of("name", "hosts", "folder", "owner", "reload", "common-name");
    static final List<String> MEMBER_KEYS =
            List.of("name", "host", "address", "unit", "restart-command", "environment-file", "pid-file", "log-file");
    static final List<String> CERTIFICATE_KEYS = Stream.concat(
                    Stream.of("folder", "issue", "sign-command", "ca-passphrase-file", "on-hosts", "names"),
                    CertificateFolder.ROLES.stream())
            .toList();
    static final List<String> HOST_KEYS = List.of(
            "transport", "ssh-config", "sudo", "sudo-password-file", "tls-folder", "state-folder", "snapshot-folder");
    static final List<String> ETCD_KEYS = List.of("user", "password-file", "cacert", "cert", "key", "api");

    private PlanReader() {}

    public static Plan read(Path file) {
        try {
            Plan plan = parse(file, LocalFiles.text(LocalFiles.read(file)));
            // Every command comes through here, so none reads a folder in which a killed renewal left half of a pair.
            EarlierFiles.settle(plan.certificates().folder());
            return plan;
        } catch (IOException e) {
            throw Failure.invalid(
                    file.toString(),
                    "The plan cannot be read: " + Failure.reason(e) + ".",
                    "Write one with: etcdtls plan --host HOST --out " + file);
        }
    }

    public static Plan parse(Path file, String text) {
        Yaml root = root(file, text);
        // The version comes first, because a later one may have keys that this release does not know.
        if (root.fields().containsKey("version")
                && !root.at("version").text().strip().matches(Plan.VERSION + "(\\.0)?")) {
            throw Failure.invalid(
                    file + ":" + root.at("version").line(),
                    "This plan has version \"" + root.at("version").text() + "\", and this release reads version "
                            + Plan.VERSION + ".",
                    "Use the newer etcdtls that wrote it.");
        }
        PlanSection plan = new PlanSection(file, root, KEYS);
        plan.required("version");
        plan.required("cluster-id");
        PlanSection hosts = plan.section("hosts", HOST_KEYS);
        PlanSection etcd = plan.section("etcd", ETCD_KEYS);
        String state = hosts.hostPath("state-folder");
        List<MemberLocation> members = members(plan, hosts.flag("sudo", true));
        String clusterId = plan.matching("cluster-id", "(?i)[0-9a-f]{1,16}", "the cluster's ID in hexadecimal")
                .orElseThrow()
                .toLowerCase(Locale.ROOT)
                .replaceFirst("^0+(?=.)", "");
        return new Plan(
                file,
                clusterId,
                members,
                certificates(file, plan.section("certificates", CERTIFICATE_KEYS)),
                goal(plan),
                plan.duration("canary", Plan.DEFAULT_CANARY),
                plan.duration("settle", Duration.ZERO),
                plan.flag("allow-downtime", false),
                plan.path("snapshot-folder").orElse(Plan.folderOf(file)),
                hosts.hostPath("tls-folder"),
                state.isEmpty() ? Plan.DEFAULT_STATE_FOLDER : state,
                new Plan.Connection(
                        Optional.of(Transport.OPENSSH)
                                .filter(other -> hosts.choice("transport", "sshj", other.label())
                                        .equals(other.label())),
                        hosts.path("ssh-config"),
                        hosts.path("sudo-password-file"),
                        user(etcd),
                        etcd.path("password-file"),
                        etcd.path("cacert"),
                        etcd.path("cert"),
                        etcd.path("key"),
                        etcd.choice("api", "auto", "v2").equals("v2")),
                Stop.valueOf(plan.choice("stop", "auto", "graceful", "kill").toUpperCase(Locale.ROOT)),
                hosts.hostPath("snapshot-folder"),
                applications(plan, members),
                PlanSettings.read(plan),
                PlanAddressing.read(
                        plan.section("certificates", CERTIFICATE_KEYS), plan.sections("members", MEMBER_KEYS)),
                plan.matching("name", "\\P{C}{1,64}", "up to 64 printable characters on one line")
                        .orElse(clusterId));
    }

    /** What the plan in this file would name, were this text its "certificates" section. */
    public static Plan.Certificates certificates(Path file, String section) {
        return certificates(
                file, new PlanSection(file, root(file, section), KEYS).section("certificates", CERTIFICATE_KEYS));
    }

    private static Yaml root(Path file, String text) {
        try {
            List<Yaml> documents = Yaml.documents(text.replace('\u00A0', ' '));
            if (documents.size() != 1) {
                throw new Yaml.Malformed(
                        documents.isEmpty() ? 1 : documents.get(1).line(),
                        documents.isEmpty() ? "it is empty" : "it holds a second document");
            }
            return documents.get(0);
        } catch (Yaml.Malformed e) {
            throw Failure.invalid(
                    file + ":" + e.line(),
                    "The plan cannot be read as YAML: " + e.getMessage() + ".",
                    text.contains("\t")
                            ? "Correct that line. Indent with spaces, not tabs."
                            : "Correct that line, or move the file away and run etcdtls plan.");
        }
    }

    /** etcdctl takes NAME:PASSWORD, so the value is not quoted back. */
    private static Optional<String> user(PlanSection etcd) {
        if (etcd.text("user").filter(user -> user.contains(":")).isPresent()) {
            throw etcd.invalid(
                    "user",
                    "A plan must hold no password.",
                    "Give the name alone, with the password in password-file.");
        }
        return etcd.text("user");
    }

    private static Goal goal(PlanSection plan) {
        String only = plan.choice("only", "both", "peers", "clients");
        int port = plan.matching("spare-port", "[1-9]\\d{0,4}", "a port number")
                .map(Integer::parseInt)
                .orElse(Goal.DEFAULT_SPARE_PORT);
        if (port > 65535) {
            throw plan.invalid("spare-port", port + " is not a port.", "Use a number up to 65535.");
        }
        return new Goal(
                only.equals("both") ? Set.of(Side.values()) : Set.of(only.equals("peers") ? Side.PEER : Side.CLIENT),
                Goal.Plaintext.valueOf(plan.choice("plaintext", "keep", "loopback", "close", "open")
                        .toUpperCase(Locale.ROOT)),
                plan.flag("client-certificates", true),
                plan.flag("advertise-https", false),
                port);
    }

    private static List<MemberLocation> members(PlanSection plan, boolean sudo) {
        Map<String, MemberLocation> locations = new LinkedHashMap<>();
        for (PlanSection member : plan.sections("members", MEMBER_KEYS)) {
            Optional<String> unit = member.matching("unit", "\\w[\\w:.@\\\\-]*", "the name of a systemd service");
            Optional<String> command = member.text("restart-command");
            if (command.isPresent()
                    ? unit.isPresent()
                    : member.text("environment-file").isPresent()) {
                throw member.invalid(
                        command.isPresent() ? "restart-command" : "environment-file",
                        "A member has either a unit, or a restart-command with its environment-file.",
                        "Remove the other.");
            }
            requireHost(member, "host", member.required("host"));
            StartedBy startedBy = command.map(text -> StartedBy.command(text, member.hostPath("environment-file")))
                    .or(() -> unit.map(StartedBy::service))
                    .orElse(StartedBy.UNKNOWN);
            MemberLocation location = new MemberLocation(
                    member.required("name"),
                    member.required("host"),
                    startedBy,
                    member.hostPath("pid-file"),
                    member.hostPath("log-file"),
                    sudo);
            if (locations.put(location.name(), location) != null) {
                throw member.invalid(
                        "name", "The member " + location.name() + " is listed twice.", "List each member once.");
            }
        }
        return List.copyOf(locations.values());
    }

    private static void requireHost(PlanSection section, String key, String host) {
        if (!MemberLocation.isHost(host)) {
            throw section.invalid(
                    key,
                    "\"" + host + "\" is not an SSH destination.",
                    "Give [USER@]HOST[:PORT], or a name from ~/.ssh/config.");
        }
    }

    private static List<PlannedApplication> applications(PlanSection plan, List<MemberLocation> members) {
        Map<String, PlannedApplication> found = new LinkedHashMap<>();
        for (PlanSection entry : plan.optionalSections("applications", APPLICATION_KEYS)) {
            Stream.of("name", "folder").forEach(entry::required);
            String name = entry.matching("name", "\\w[\\w.-]{0,63}", "up to 64 letters, digits, dots and dashes")
                    .orElseThrow();
            // The name picks a key from the certificate folder, and no application may be handed a CA's, a member's or
            // the operator's.
            if (CertificateFolder.isReserved(name.toLowerCase(Locale.ROOT))
                    || members.stream()
                            .anyMatch(member ->
                                    CertificateFolder.fileName(member.name()).equalsIgnoreCase(name))) {
                throw entry.invalid(
                        "name",
                        "In the certificate folder, " + name + ".pem is not an application's file.",
                        "Choose another name.");
            }
            List<String> hosts = entry.texts("hosts");
            hosts.forEach(host -> requireHost(entry, "hosts", host));
            PlannedApplication application = new PlannedApplication(
                    name,
                    hosts.stream().distinct().toList(),
                    entry.hostPath("folder"),
                    entry.matching("owner", "\\w[\\w.@$-]*(:\\w[\\w.@$-]*)?", "USER or USER:GROUP")
                            .orElse("root"),
                    entry.text("reload").orElse(""),
                    entry.flag("common-name", true));
            if (found.containsKey(name)) {
                throw entry.invalid(
                        "name",
                        "The application " + name + " is listed twice.",
                        "List it once, with all of its hosts.");
            }
            if (found.values().stream()
                    .anyMatch(other -> other.folder().equals(application.folder())
                            && !Collections.disjoint(other.hosts(), hosts))) {
                throw entry.invalid(
                        "folder",
                        "Two applications on one host would share " + application.caFile() + ".",
                        "Give each a folder of its own.");
            }
            found.put(name, application);
        }
        return List.copyOf(found.values());
    }

    private static Plan.Certificates certificates(Path file, PlanSection section) {
        boolean onHosts = section.flag("on-hosts", false);
        Map<String, String> paths = new HashMap<>();
        CertificateFolder.ROLES.forEach(role -> (onHosts && !role.startsWith("client")
                        ? section.text(role).map(text -> section.hostPath(role))
                        : section.text(role))
                .ifPresent(path -> paths.put(role, path)));
        if (onHosts) {
            Stream.of("ca", "cert", "key").forEach(section::required);
        }
        Optional<Path> folder = section.path("folder");
        Optional<SignCommand> signer =
                section.text("sign-command").map(command -> new SignCommand(command, Plan.folderOf(file)));
        boolean issue = section.flag("issue", (folder.isEmpty() || signer.isPresent()) && paths.isEmpty());
        if (issue && !paths.isEmpty()) {
            throw section.invalid(
                    "issue",
                    "Issued certificates take the usual file names.",
                    "Remove the other paths, or set issue to false.");
        }
        return new Plan.Certificates(
                        new CertificateFolder(
                                        folder.orElse(
                                                issue ? Plan.folderOf(file).resolve("pki") : Plan.folderOf(file)),
                                        paths)
                                .under(section.path("ca-passphrase-file")
                                        .map(named -> CaPassphrase.planned(Optional.of(named)))
                                        .orElse(CaPassphrase.NONE)),
                        issue,
                        onHosts)
                .signedBy(signer);
    }
}
