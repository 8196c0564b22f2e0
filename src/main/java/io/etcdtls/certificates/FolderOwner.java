package io.etcdtls.certificates;

import io.etcdtls.cluster.Failure;
import io.etcdtls.cluster.LocalFiles;
import io.etcdtls.cluster.Membership;
import io.etcdtls.cluster.Side;
import io.etcdtls.pki.CaMaker;
import io.etcdtls.pki.Certificate;
import io.etcdtls.pki.CertificateFolder;
import io.etcdtls.pki.FolderIssuer;
import io.etcdtls.pki.Usage;
import io.etcdtls.planfile.Plan;
import io.etcdtls.planfile.PlanReader;
import io.etcdtls.survey.Survey;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** A certificate folder belongs to one cluster. Whoever has a certificate from its CA gets into every cluster that uses it. */
public final class FolderOwner {
    /** A file that holds the cluster's ID. */
    public static final String MARK = ".etcdtls-cluster";

    /** The same, in the dated folders of earlier releases. */
    private static final String RENEWAL_MARK = ".etcdtls-renewal";

    private FolderOwner() {}

    /** For a folder that was taken by default or from a plan. Naming one with --certs is asking for its CA. */
    public static void require(CertificateFolder folder, Survey survey) {
        List<Certificate> authorities = folder.trusted();
        // The members' trust counts for more than the ID, which a restore changes.
        if (authorities.isEmpty()
                || folder.signer().isPresent()
                || Arrays.stream(Side.values())
                        .anyMatch(side -> MemberTrust.isTrusted(
                                survey, side, folder.authority(side).chain()))) {
            return;
        }
        Optional<String> id = survey.membership().map(Membership::clusterId);
        Optional<String> mark = mark(folder);
        Optional<String> other = id.flatMap(
                own -> mark.isPresent() ? mark.filter(marked -> !marked.equals(own)) : plannedForAnother(folder, own));
        if (other.isPresent() || ((mark.isEmpty() || id.isEmpty()) && holdsOnlyStrangers(folder, survey))) {
            throw Failure.refused(
                    folder.folder().toString(),
                    "This certificate folder belongs to "
                            + other.map(found -> "cluster " + found).orElse("another cluster")
                            + ". With its CA, that cluster's clients would get into this one.",
                    "Keep each cluster's plan in a directory of its own. Or make a folder with \"etcdtls certs issue "
                            + survey.nodes().get(0).location().option()
                            + " --out DIR\", and name it as the plan's certificate folder.");
        }
    }

    /** Leaves the cluster's ID in a folder that has just been issued into, unless it has an owner, and who made its CA. */
    public static void claim(CertificateFolder folder, Survey survey, FolderIssuer issuer) {
        CaMaker.record(folder, issuer);
        if (!issuer.written().isEmpty()
                && folder.signer().isEmpty()
                && mark(folder).isEmpty()) {
            survey.membership().ifPresent(membership -> issuer.note(MARK, membership.clusterId() + "\n"));
        }
    }

    private static Optional<String> mark(CertificateFolder folder) {
        return Stream.of(MARK, RENEWAL_MARK)
                .map(folder.folder()::resolve)
                .filter(Files::exists)
                .map(FolderOwner::read)
                .filter(id -> !id.isEmpty())
                .findFirst();
    }

    private static String read(Path mark) {
        try {
            return LocalFiles.read(mark).text().strip();
        } catch (IOException e) {
            throw Failure.invalid(
                    mark.toString(),
                    "This file says whose the folder is, and it cannot be read: " + Failure.reason(e) + ".",
                    "Run the command as its owner.");
        }
    }

    /** Earlier releases left no mark, but their plans lie beside the folder. */
    private static Optional<String> plannedForAnother(CertificateFolder folder, String clusterId) {
        return LocalFiles.entries(folder.folder().toAbsolutePath().resolveSibling("")).stream()
                .filter(file -> file.toString().matches(".*\\.ya?ml") && Files.isRegularFile(file))
                .flatMap(file -> plan(file).stream())
                .filter(plan -> plan.certificates().folder().trusted().equals(folder.trusted()))
                .map(Plan::clusterId)
                .filter(id -> !id.isEmpty() && !id.equals(clusterId))
                .findFirst();
    }

    private static Optional<Plan> plan(Path file) {
        try {
            return Optional.of(PlanReader.read(file));
        } catch (Failure notAPlan) {
            return Optional.empty();
        }
    }

    /** Whether the folder has servers' certificates, and none has both the name and the peer address of a member. */
    private static boolean holdsOnlyStrangers(CertificateFolder folder, Survey survey) {
        boolean servers = folder.leafNames().stream()
                .flatMap(name ->
                        folder.read("cert", name).certificates().stream().limit(1))
                .anyMatch(leaf -> leaf.allows(Usage.SERVER) && !leaf.names().isEmpty());
        return servers
                && survey.readable().stream()
                        .noneMatch(node -> folder.credentials(node.name(), Side.PEER).chain().stream()
                                .limit(1)
                                .anyMatch(leaf ->
                                        node.publicUrls(Side.PEER).stream().anyMatch(url -> leaf.isFor(url.host()))));
    }
}
