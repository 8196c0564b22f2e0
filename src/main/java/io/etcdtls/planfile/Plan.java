package io.etcdtls.planfile;

import io.etcdtls.cluster.Goal;
import io.etcdtls.cluster.Stop;
import io.etcdtls.cluster.Transport;
import io.etcdtls.host.Script;
import io.etcdtls.pki.CaPassphrase;
import io.etcdtls.pki.CertificateFolder;
import io.etcdtls.pki.SignCommand;
import io.etcdtls.survey.Addressing;
import io.etcdtls.survey.MemberLocation;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;

/**
 * A plan file. Paths on the operator's machine are already resolved against the plan's folder.
 *
 * @param tlsFolder where files go on the hosts, or empty for the usual place
 * @param hostSnapshotFolder where the snapshot stays on a member's host, or empty to bring it here
 * @param settings etcd's TLS and metrics settings by flag name, where an empty value removes one
 * @param name what output and metrics call the cluster, which is its ID unless the plan says otherwise
 */
public record Plan(
        Path file,
        String clusterId,
        List<MemberLocation> members,
        Certificates certificates,
        Goal goal,
        Duration canary,
        Duration settle,
        boolean allowDowntime,
        Path snapshotFolder,
        String tlsFolder,
        String stateFolder,
        Connection connection,
        Stop stop,
        String hostSnapshotFolder,
        List<PlannedApplication> applications,
        Map<String, String> settings,
        Addressing addressing,
        String name) {
    public static final int VERSION = 1;
    public static final Duration DEFAULT_CANARY = Duration.ofSeconds(10);
    public static final String DEFAULT_STATE_FOLDER = "/var/lib/etcdtls";

    /**
     * Where the certificates come from.
     *
     * @param issue whether the tool may issue into the folder
     * @param onHosts whether the members' paths are paths on the hosts
     */
    public record Certificates(CertificateFolder folder, boolean issue, boolean onHosts) {
        public Certificates under(CaPassphrase passphrase) {
            return new Certificates(folder.under(passphrase), issue, onHosts);
        }

        public Certificates signedBy(Optional<SignCommand> signer) {
            return new Certificates(folder.signedBy(signer), issue, onHosts);
        }
    }

    /** How to reach hosts and etcd. It names the files that hold secrets, never the secrets. */
    public record Connection(
            Optional<Transport> transport,
            Optional<Path> sshConfig,
            Optional<Path> sudoPasswordFile,
            Optional<String> user,
            Optional<Path> passwordFile,
            Optional<Path> cacert,
            Optional<Path> cert,
            Optional<Path> key,
            boolean v2) {
        public static final Connection DEFAULT = new Connection(
                Optional.empty(),
                Optional.empty(),
                Optional.empty(),
                Optional.empty(),
                Optional.empty(),
                Optional.empty(),
                Optional.empty(),
                Optional.empty(),
                false);

        /** These settings, with the other's where one is missing. */
        public Connection or(Connection other) {
            return new Connection(
                    transport.or(other::transport),
                    sshConfig.or(other::sshConfig),
                    sudoPasswordFile.or(other::sudoPasswordFile),
                    user.or(other::user),
                    passwordFile.or(other::passwordFile),
                    cacert.or(other::cacert),
                    cert.or(other::cert),
                    key.or(other::key),
                    v2 || other.v2);
        }
    }

    /** A new plan. What only a plan's file can say has its default. */
    public Plan(
            Path file,
            String clusterId,
            List<MemberLocation> members,
            Certificates certificates,
            Goal goal,
            Duration canary,
            Duration settle,
            boolean allowDowntime,
            Path snapshotFolder,
            String tlsFolder,
            String stateFolder,
            Connection connection) {
        this(
                file,
                clusterId,
                members,
                certificates,
                goal,
                canary,
                settle,
                allowDowntime,
                snapshotFolder,
                tlsFolder,
                stateFolder,
                connection,
                Stop.AUTO,
                "",
                List.of(),
                Map.of(),
                Addressing.NONE,
                clusterId);
    }

    /** The parts of a plan that a command may change. */
    public static final class Draft {
        public List<MemberLocation> members;
        public Certificates certificates;
        public Goal goal;
        public Duration canary;
        public boolean allowDowntime;
        public Connection connection;
        public List<PlannedApplication> applications;
        public Map<String, String> settings;
        public Addressing addressing;

        private Draft(Plan plan) {
            settings = plan.settings;
            addressing = plan.addressing;
            members = plan.members;
            certificates = plan.certificates;
            goal = plan.goal;
            canary = plan.canary;
            allowDowntime = plan.allowDowntime;
            connection = plan.connection;
            applications = plan.applications;
        }
    }

    /** The only place that copies a plan, so that no command can lose a key. */
    public Plan changed(Consumer<Draft> change) {
        Draft draft = new Draft(this);
        change.accept(draft);
        return new Plan(
                file,
                clusterId,
                draft.members,
                draft.certificates,
                draft.goal,
                draft.canary,
                settle,
                draft.allowDowntime,
                snapshotFolder,
                tlsFolder,
                stateFolder,
                draft.connection,
                stop,
                hostSnapshotFolder,
                draft.applications,
                draft.settings,
                draft.addressing,
                name);
    }

    public Plan with(List<MemberLocation> others) {
        return changed(draft -> draft.members = others);
    }

    public Plan with(Certificates other) {
        return changed(draft -> draft.certificates = other);
    }

    public Plan with(Goal other, boolean downtime) {
        return changed(draft -> {
            draft.goal = other;
            draft.allowDowntime = downtime;
        });
    }

    /** Whether commands on the hosts, an application's included, run as root. */
    public boolean sudo() {
        return members.stream().allMatch(MemberLocation::sudo);
    }

    /** The name with the ID, if the operator has given the cluster a name. */
    public Optional<String> title() {
        return name.equals(clusterId) ? Optional.empty() : Optional.of(name + " (" + clusterId + ")");
    }

    /** How a command that we suggest names this plan. */
    public String options() {
        return "-f " + Script.word(file.toString()) + MemberLocation.localFlag(members);
    }

    public Path journal() {
        return file.resolveSibling(file.getFileName() + ".journal");
    }

    /** The folder of a file, as short as the operator wrote it. */
    public static Path folderOf(Path file) {
        Path parent = file.getParent();
        return parent == null ? Path.of("") : parent;
    }
}
