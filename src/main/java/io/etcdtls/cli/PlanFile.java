package io.etcdtls.cli;

import io.etcdtls.cluster.Failure;
import io.etcdtls.cluster.LocalFiles;
import io.etcdtls.cluster.Side;
import io.etcdtls.cluster.Url;
import io.etcdtls.cluster.Version;
import io.etcdtls.lifecycle.LiveCluster;
import io.etcdtls.pki.CertificateFolder;
import io.etcdtls.planfile.Plan;
import io.etcdtls.planfile.PlanEditor;
import io.etcdtls.planfile.PlanReader;
import io.etcdtls.planfile.PlanWriter;
import io.etcdtls.report.ClusterView;
import io.etcdtls.report.Outputs;
import io.etcdtls.survey.Survey;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;

/** The file that plan and guided mode write a plan to, which may hold one already. */
final class PlanFile {
    private PlanFile() {}

    /** Where certificates are issued for a plan that names no folder. */
    static Path usualFolder(Path file) {
        return Plan.folderOf(file).resolve("pki");
    }

    static CertificateFolder certificates(Path file, Optional<Plan> saved) {
        return saved.map(plan -> plan.certificates().folder()).orElse(CertificateFolder.at(usualFolder(file)));
    }

    /** The plan in a file that is about to be written. Whatever else the file holds is the operator's, and is not replaced. */
    static Optional<Plan> saved(Path file) {
        if (!Files.exists(file, LinkOption.NOFOLLOW_LINKS)
                || (Files.isRegularFile(file) && file.toFile().length() == 0)) {
            return Optional.empty();
        }
        try {
            return Optional.of(PlanReader.read(file));
        } catch (Failure unreadable) {
            throw Failure.invalid(
                    unreadable.where(),
                    "This file exists and will not be replaced, since it is not a plan that can be read. "
                            + unreadable.problem(),
                    "Correct it, move it away, or choose another name.");
        }
    }

    static void requireSameCluster(Plan saved, LiveCluster live) {
        if (!live.clusterIds().stream().allMatch(saved.clusterId()::equals)) {
            throw Failure.invalid(
                    saved.file().toString(),
                    "This is the plan of another cluster, and will not be replaced.",
                    "Work in a folder of its own for each cluster, or move the file away.");
        }
    }

    static void save(Plan plan, Survey survey, Outputs outputs) {
        Map<String, String> seen = new HashMap<>();
        survey.nodes()
                .forEach(node -> seen.put(
                        node.name(),
                        ClusterView.role(survey, node) + ", etcd "
                                + node.version().map(Version::toString).orElse("unknown") + ", peers on "
                                + Url.join(node.settings().listeners(Side.PEER)) + " from "
                                + node.where(Side.PEER.listen())));
        if (saved(plan.file()).isPresent()) {
            PlanEditor.save(plan);
        } else {
            LocalFiles.write(plan.file(), PlanWriter.write(plan, seen), false);
        }
        outputs.changes().wrote(plan.file());
    }
}
