package io.etcdtls.planfile;

import io.etcdtls.cluster.Goal;
import io.etcdtls.cluster.Stop;
import io.etcdtls.cluster.Transport;
import io.etcdtls.host.Script;
import io.etcdtls.pki.CertificateFolder;
import io.etcdtls.pki.SignCommand;
import io.etcdtls.survey.MemberLocation;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Optional;

/**
 * A plan file. Paths on the operator's machine are already resolved against the plan's folder.
 *
 * @param tlsFolder where files go on the hosts, or empty for the usual place
 * @param hostSnapshotFolder where the snapshot stays on a member's host, or empty to bring it here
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
        String hostSnapshotFolder) {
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

    /** A new plan. Only its file can say another way to stop, or keep the snapshot on a host. */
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
                "");
    }

    public Plan with(List<MemberLocation> others) {
        return new Plan(
                file,
                clusterId,
                others,
                certificates,
                goal,
                canary,
                settle,
                allowDowntime,
                snapshotFolder,
                tlsFolder,
                stateFolder,
                connection,
                stop,
                hostSnapshotFolder);
    }

    public Plan with(Certificates other) {
        return new Plan(
                file,
                clusterId,
                members,
                other,
                goal,
                canary,
                settle,
                allowDowntime,
                snapshotFolder,
                tlsFolder,
                stateFolder,
                connection,
                stop,
                hostSnapshotFolder);
    }

    public Plan with(Goal other, boolean downtime) {
        return new Plan(
                file,
                clusterId,
                members,
                certificates,
                other,
                canary,
                settle,
                downtime,
                snapshotFolder,
                tlsFolder,
                stateFolder,
                connection,
                stop,
                hostSnapshotFolder);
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
