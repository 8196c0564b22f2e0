package io.etcdtls.certificates;

import io.etcdtls.cluster.Failure;
import io.etcdtls.cluster.Side;
import io.etcdtls.pki.Authorities;
import io.etcdtls.pki.Certificate;
import io.etcdtls.pki.CertificateFolder;
import io.etcdtls.pki.Credentials;
import io.etcdtls.pki.PemFile;
import io.etcdtls.survey.AutoTls;
import io.etcdtls.survey.Node;
import io.etcdtls.survey.Supply;
import io.etcdtls.survey.Survey;
import java.util.Arrays;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/** The CAs that the members trust now, and what a repair may do to them: nothing, unless a new CA was asked for. */
public final class MemberTrust {
    private MemberTrust() {}

    /** Whether connections depend on a CA that somebody chose, which auto-tls's own certificates are not. */
    static boolean exists(Survey survey) {
        return survey.readable().stream()
                .anyMatch(node -> Arrays.stream(Side.values())
                        .anyMatch(side -> survey.inUse(node, side)
                                && !(present(node, side).authorities().isEmpty()
                                        && present(node, side).chain().isEmpty())));
    }

    static boolean isTrusted(Survey survey, Side side, List<Certificate> authorities) {
        return files(survey, side).stream()
                .flatMap(List::stream)
                .anyMatch(trusted -> authorities.stream().anyMatch(trusted::sameKey));
    }

    /**
     * The certificates with which each member keeps the CAs that it has, whatever the folder's CA file holds. So a change of CA
     * that is under way loses neither CA, and one that was dropped does not come back. A folder whose leaves are from
     * another CA is refused.
     */
    public static Supply kept(Survey survey, Supply supply, CertificateFolder folder) {
        Map<String, Map<Side, Credentials>> supplied = new HashMap<>();
        supply.members().forEach((member, sides) -> supplied.put(member, new HashMap<>(sides)));
        for (Side side : Side.values()) {
            List<List<Certificate>> files = files(survey, side);
            List<Certificate> issuers = survey.readable().stream()
                    .flatMap(node -> issuer(node, supply.of(node.name(), side), files).stream())
                    .distinct()
                    .toList();
            issuers.forEach(issuer -> requireInUse(survey, side, issuer, folder));
            if (files.isEmpty()) {
                continue;
            }
            List<Certificate> common = files.get(0).stream()
                    .filter(authority -> trusting(files, authority) == files.size())
                    .toList();
            for (Node node : survey.readable()) {
                Credentials offered = supply.of(node.name(), side);
                List<Certificate> own = present(node, side).authorities();
                List<Certificate> trusted = Stream.concat(issuers.stream(), (own.isEmpty() ? common : own).stream())
                        .distinct()
                        .toList();
                if (!trusted.isEmpty() && !Set.copyOf(trusted).equals(Set.copyOf(offered.authorities()))) {
                    Optional.ofNullable(supplied.get(node.name()))
                            .ifPresent(sides -> sides.put(
                                    side,
                                    new Credentials(
                                            offered.pair(),
                                            offered.trust().map(file -> PemFile.of(file.where(), trusted)))));
                }
            }
        }
        return new Supply(supplied, supply.client(), supply.onHosts(), supply.kubeadm());
    }

    private static Optional<Certificate> issuer(Node node, Credentials offered, List<List<Certificate>> files) {
        List<Certificate> trusted =
                files.stream().flatMap(List::stream).distinct().toList();
        // The members may trust an intermediate where the folder has its root. The folder's copy may be a renewed one.
        return node.verifier(trusted).paths(offered.chain()).stream()
                .findFirst()
                .map(path -> path.get(path.size() - 1))
                .map(found -> offered.authorities().stream()
                        .filter(found::sameKey)
                        .max(Comparator.comparing(Certificate::notAfter))
                        .orElse(found))
                .or(() -> node.issuer(offered));
    }

    private static void requireInUse(Survey survey, Side side, Certificate issuer, CertificateFolder folder) {
        List<List<Certificate>> files = files(survey, side);
        // One member's file may be wrong or out of date, so it takes most of them to vouch for a CA.
        boolean trusted = files.isEmpty() || trusting(files, issuer) * 2 > files.size();
        // While two CAs are trusted, clients may know only the one that the members show.
        List<Node> showing = survey.readable().stream()
                .filter(node -> files.isEmpty()
                        ? survey.inUse(node, side)
                                && !present(node, side).chain().isEmpty()
                        : node.issuer(present(node, side)).isPresent())
                .toList();
        boolean shown = showing.isEmpty() || showing.stream().anyMatch(node -> shows(present(node, side), issuer));
        if (!trusted || !shown) {
            throw Failure.refused(
                    folder.folder().toString(),
                    "The " + side.label() + " ports' certificates here are from " + issuer.subject()
                            + ", and the members " + (trusted ? "show another CA's" : "do not trust that CA")
                            + ". With them a rescue would change who gets in.",
                    "Name a folder from the members' present CA with --certs. Or add --new-ca to replace that CA, and give every client the new one.");
        }
    }

    private static boolean shows(Credentials present, Certificate issuer) {
        // A new CA that is shown signed by the old one would lead back to the old one.
        List<Certificate> chain = present.chain().stream()
                .takeWhile(link -> present.authorities().stream().noneMatch(link::sameKey))
                .toList();
        return Authorities.vouchFor(List.of(issuer), chain.isEmpty() ? present.chain() : chain);
    }

    private static long trusting(List<List<Certificate>> files, Certificate authority) {
        return files.stream()
                .filter(file -> file.stream().anyMatch(authority::sameKey))
                .count();
    }

    /** The CA file of each member that has one. */
    private static List<List<Certificate>> files(Survey survey, Side side) {
        return survey.readable().stream()
                .map(node -> present(node, side).authorities())
                .filter(file -> !file.isEmpty())
                .toList();
    }

    /** Under auto-tls, etcd ignores the CA file. */
    static Credentials present(Node node, Side side) {
        return AutoTls.applies(node.settings(), side)
                ? Credentials.NONE
                : node.runtime().credentials(side);
    }
}
