package io.etcdtls.command;

import io.etcdtls.cluster.Failure;
import io.etcdtls.cluster.HostFile;
import io.etcdtls.cluster.LocalFiles;
import io.etcdtls.cluster.OutputKind;
import io.etcdtls.cluster.Side;
import io.etcdtls.deployment.NotInControl;
import io.etcdtls.deployment.OperatorFiles;
import io.etcdtls.lifecycle.ConnectedCluster;
import io.etcdtls.lifecycle.LocalWorkspace;
import io.etcdtls.pki.CertificateFolder;
import io.etcdtls.planfile.Plan;
import io.etcdtls.survey.Node;
import java.nio.file.Path;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Consumer;

/** The operator's own files as they would be with our settings in them. It changes nothing on the hosts. */
public final class Export {
    private Export() {}

    /** Writes FOLDER/MEMBER/PATH for each, and nothing at all unless every member's files can be made. */
    public static void write(Plan plan, ConnectedCluster cluster, Path folder, Consumer<Path> written) {
        cluster.requireEveryHost();
        if (Status.unfinished(plan, cluster, new LocalWorkspace()).isPresent()) {
            throw Failure.refused(
                    plan.file().toString(),
                    "A run is unfinished, so the members' settings are not yet the ones to keep.",
                    "Finish it with \"etcdtls resume " + plan.options() + "\", or roll it back.");
        }
        cluster.survey().unplanned().stream().findFirst().ifPresent(member -> {
            throw Failure.refused(
                    plan.file().toString(),
                    member.label() + " is a member and is not in the plan, so the export would lack its files.",
                    "Add it with: " + PlanMembers.command(plan));
        });
        Map<Path, HostFile> files = new TreeMap<>();
        for (Node node : cluster.survey().nodes()) {
            Path member = folder.resolve(CertificateFolder.fileName(node.name()));
            // A path comes from the host, and must not lead out of the member's folder.
            files(node)
                    .forEach((path, file) -> files.put(
                            member.resolve(
                                    Path.of("/", path).normalize().toString().substring(1)),
                            file));
        }
        save(files, written);
    }

    /** Writes nothing if any file is in the way. */
    static void save(Map<Path, HostFile> files, Consumer<Path> written) {
        files.forEach((path, file) -> {
            LocalFiles.requireWritable(path);
            kindOf(file).requireRoomAt(path);
        });
        files.forEach((path, file) -> {
            // What others may not read on the host may hold a password.
            kindOf(file).write(path, file.content().text(), (Integer.parseInt(file.mode(), 8) & 04) == 0);
            if ((Integer.parseInt(file.mode(), 8) & 0100) != 0 && !path.toFile().setExecutable(true, false)) {
                throw Failure.invalid(
                        path.toString(), "This script cannot be made executable.", "Export to another file system.");
            }
            written.accept(path);
        });
    }

    /** An export looks just like a file that the operator wrote, so it may replace only its own exact copy. */
    private static OutputKind kindOf(HostFile file) {
        return new OutputKind("the export", file.content().text()::equals);
    }

    private static Map<String, HostFile> files(Node node) {
        try {
            if (node.deployment().command().isEmpty()) {
                throw new NotInControl("no file that starts its etcd was found");
            }
            return OperatorFiles.of(node.deployment()).withOurSettings();
        } catch (NotInControl e) {
            throw Failure.refused(
                    node.name(),
                    "This member cannot be exported: " + e.getMessage() + ".",
                    "Carry the settings over by hand from " + node.where(Side.PEER.certFile())
                            + ". etcdtls handover checks the result.");
        }
    }
}
