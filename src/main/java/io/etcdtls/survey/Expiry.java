package io.etcdtls.survey;

import io.etcdtls.cluster.Side;
import io.etcdtls.cluster.Url;
import io.etcdtls.deployment.KubeadmPaths;
import io.etcdtls.etcd.Probes;
import io.etcdtls.pki.Application;
import io.etcdtls.pki.Certificate;
import io.etcdtls.pki.CertificateFolder;
import io.etcdtls.pki.Credentials;
import io.etcdtls.pki.GoRelease;
import io.etcdtls.pki.Pair;
import io.etcdtls.pki.PemFile;
import io.etcdtls.pki.Verifier;
import java.io.IOException;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;

/**
 * When one certificate stops working: the earliest date on its chain.
 *
 * @param served whether a listener showed it, or else it lies on disk
 * @param limiting the certificate on the chain that expires first
 */
public record Expiry(String member, boolean served, String role, String place, Certificate limiting) {
    /** A file or a listener that could not be read. */
    public record Gap(String member, String place, String problem) {}

    /** Every certificate on a member's disk, and the one that each listener really serves. It needs no quorum. */
    public static List<Expiry> of(LiveMember member, Consumer<Gap> gaps) {
        List<Expiry> found = new ArrayList<>();
        String name = member.name();
        MemberRuntime runtime = member.runtime();
        for (Side side : Side.values()) {
            Credentials own = runtime.credentials(side);
            String role = side.label();
            own.pair()
                    .flatMap(pair -> onDisk(name, role, pair, own.authorities(), gaps))
                    .ifPresent(found::add);
            if (side == Side.PEER) {
                runtime.peerDialPair()
                        .flatMap(pair -> onDisk(name, role, pair, own.authorities(), gaps))
                        .ifPresent(found::add);
            }
            own.trust().ifPresent(file -> {
                file.certificates().forEach(ca -> found.add(new Expiry(name, false, role + "-ca", file.where(), ca)));
                if (file.certificates().isEmpty()) {
                    gaps.accept(new Gap(name, file.where(), file.certificateProblem()));
                }
            });
            for (Url url : runtime.settings().listeners(side).stream()
                    .filter(Url::secure)
                    .toList()) {
                try {
                    List<Certificate> shown = Probes.served(member.dialer(), url.local(), member.deadline());
                    found.add(
                            new Expiry(name, true, role, url.toString(), limiting(shown, lenient(own.authorities()))));
                } catch (IOException e) {
                    gaps.accept(new Gap(name, url.toString(), Probes.explain(e)));
                }
            }
        }
        KubeadmPki.of(member.deployment(), member.files()::get).ifPresent(kept -> {
            List<Certificate> authorities = kept.authority().chain();
            kept.clients()
                    .forEach((client, pair) ->
                            onDisk(name, client.name(), pair, authorities, gaps).ifPresent(found::add));
        });
        return found;
    }

    /** The operator's own pair and the applications', as they lie in a folder on this machine. */
    public static List<Expiry> of(CertificateFolder folder, List<LiveMember> members, Consumer<Gap> gaps) {
        List<Certificate> authorities = folder.read("ca", "").certificates();
        List<String> kept = members.stream()
                .flatMap(member -> KubeadmPki.of(member.deployment(), member.files()::get).stream())
                .flatMap(files -> files.clients().keySet().stream())
                .map(KubeadmPaths.Client::name)
                .toList();
        Application.unreadable(folder)
                .forEach(file -> gaps.accept(new Gap("", file.where(), file.certificateProblem())));
        List<Expiry> found = new ArrayList<>();
        // A folder need not hold a pair of the operator's, so its absence is no gap.
        onDisk("", "operator", folder.client(), authorities, gap -> {}).ifPresent(found::add);
        for (Application application : Application.in(folder, kept)) {
            onDisk("", "application", application.pair(), authorities, gaps).ifPresent(found::add);
        }
        return found;
    }

    private static Optional<Expiry> onDisk(
            String member, String role, Pair pair, List<Certificate> authorities, Consumer<Gap> gaps) {
        PemFile file = pair.certificate();
        if (pair.chain().isEmpty()) {
            gaps.accept(new Gap(member, file.where(), file.certificateProblem()));
            return Optional.empty();
        }
        return Optional.of(new Expiry(member, false, role, file.where(), limiting(pair.chain(), lenient(authorities))));
    }

    private static Verifier lenient(List<Certificate> authorities) {
        return new Verifier(authorities, Instant.now(), GoRelease.LENIENT);
    }

    /** Of several paths to a trusted CA, the one that lasts longest counts. */
    public static Certificate limiting(List<Certificate> chain, Verifier verifier) {
        Comparator<Certificate> byEnd = Comparator.comparing(Certificate::notAfter);
        return verifier.paths(chain).stream()
                .map(path -> Collections.min(path, byEnd))
                .max(byEnd)
                .orElseGet(() -> Collections.min(chain, byEnd));
    }
}
