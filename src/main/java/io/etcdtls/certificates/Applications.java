package io.etcdtls.certificates;

import io.etcdtls.cluster.Side;
import io.etcdtls.deployment.KubeadmPaths;
import io.etcdtls.host.Script;
import io.etcdtls.pki.Application;
import io.etcdtls.pki.Certificate;
import io.etcdtls.pki.CertificateFolder;
import io.etcdtls.pki.Pair;
import io.etcdtls.pki.RevocationList;
import io.etcdtls.planfile.Plan;
import io.etcdtls.survey.Survey;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** The applications whose pairs lie in the plan's folder, and what a rotation asks the operator to do for them. */
public record Applications(Plan plan, Survey survey) {

    /** A revoked pair is left out: a renewal would let its holder back in. */
    public List<Application> in(CertificateFolder folder) {
        List<String> kept = survey.readable().stream()
                .flatMap(node -> node.kubeadm().stream())
                .flatMap(files -> files.clients().keySet().stream())
                .map(KubeadmPaths.Client::name)
                .toList();
        RevocationList revoked = new Revocations(plan.certificates().folder(), survey).all();
        return Application.in(folder, kept).stream()
                .filter(application -> revoked.listed(application.pair()).isEmpty())
                .toList();
    }

    /** Only what this CA signed: a stray certificate in the folder must not gain access by a renewal. */
    public List<Application> renewableBy(Pair signer) {
        return in(plan.certificates().folder()).stream()
                .filter(application -> application.isUnder(signer.chain()))
                .toList();
    }

    /** Those that the plan does not list, so that no run delivers their files. */
    private List<Application> byHand(CertificateFolder folder) {
        return in(folder).stream()
                .filter(found -> plan.applications().stream()
                        .noneMatch(listed -> listed.name().equals(found.name())))
                .toList();
    }

    /** Which pairs are new in the next folder. */
    public Optional<String> toHandOut(CertificateFolder next) {
        List<String> lines = byHand(plan.certificates().folder()).stream()
                .filter(present -> successor(present, next)
                        .filter(renewed -> !renewed.leaf().equals(present.leaf()))
                        .isPresent())
                .map(present -> present.name() + ": " + next.certificateFile(present.name()) + " and "
                        + next.keyFile(present.name()) + " (the old pair ends on "
                        + present.leaf().notAfter().toString().substring(0, 10) + ")")
                .toList();
        return lines.isEmpty()
                ? Optional.empty()
                : Optional.of("Hand these new pairs to their applications, which etcdtls cannot do for you:\n"
                        + String.join("\n", lines));
    }

    /**
     * Who is let in now and has no pair in the next folder, with the commands that issue one.
     *
     * @param earlier the folders that the plan named before, since by the drop it no longer names the old CA's
     */
    public Optional<String> leftBehind(List<CertificateFolder> earlier, CertificateFolder next, boolean dropping) {
        List<Certificate> trusted = survey.readable().stream()
                .flatMap(node -> node.runtime().credentials(Side.CLIENT).authorities().stream())
                .toList();
        List<Certificate> staying = next.trusted();
        Map<String, Application> left = new TreeMap<>();
        Stream.concat(
                        byHand(plan.certificates().folder()).stream(),
                        earlier.stream()
                                .flatMap(folder -> byHand(folder).stream())
                                .filter(application -> !application.isUnder(staying)))
                .filter(application -> application.isUnder(trusted)
                        && successor(application, next).isEmpty())
                .forEach(application -> left.putIfAbsent(application.name(), application));
        if (left.isEmpty()) {
            return Optional.empty();
        }
        String names = String.join(", ", left.keySet());
        String problem = left.values().stream().allMatch(application -> application.isUnder(staying))
                ? "These applications have no pair in " + next.folder() + ", so they are no longer watched or renewed: "
                        + names + "."
                : "These applications have no pair from the new CA in " + next.folder() + " yet: " + names + ". "
                        + (dropping ? "Dropping the old CA locks them out." : "They work until the old CA is dropped.");
        return Optional.of(problem
                + left.values().stream()
                        .map(application -> "\n  " + issueCommand(next, application.issueArguments()))
                        .collect(Collectors.joining()));
    }

    /** Without the CA's key, all that can be made here is a request. */
    public static String issueCommand(CertificateFolder folder, List<String> arguments) {
        boolean outsideCa =
                folder.has("ca", "") && !folder.authority(Side.CLIENT).key().present();
        return Stream.concat(Stream.of("--out", folder.folder().toString()), arguments.stream())
                .map(Script::word)
                .collect(Collectors.joining(" ", "etcdtls certs issue ", outsideCa ? " --csr" : ""));
    }

    private static Optional<Application> successor(Application present, CertificateFolder next) {
        return Optional.of(Application.named(next, present.name())).filter(found -> found.isUnder(next.trusted()));
    }
}
