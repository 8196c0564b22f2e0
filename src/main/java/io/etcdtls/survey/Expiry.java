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
import io.etcdtls.pki.Verifier;
import java.io.IOException;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.function.BiFunction;
import java.util.function.Consumer;
import java.util.stream.Stream;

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
        MemberRuntime runtime = member.runtime();
        for (Side side : Side.values()) {
            Credentials credentials = runtime.credentials(side);
            Verifier verifier = new Verifier(credentials.authorities(), Instant.now(), GoRelease.LENIENT);
            for (Pair pair : Stream.concat(
                            credentials.pair().stream(),
                            side == Side.PEER ? runtime.peerDialPair().stream() : Stream.empty())
                    .toList()) {
                if (pair.chain().isEmpty()) {
                    gaps.accept(new Gap(
                            member.name(),
                            pair.certificate().where(),
                            pair.certificate().certificateProblem()));
                } else {
                    found.add(new Expiry(
                            member.name(),
                            false,
                            side.label(),
                            pair.certificate().where(),
                            limiting(pair.chain(), verifier)));
                }
            }
            credentials.trust().ifPresent(file -> {
                file.certificates()
                        .forEach(authority -> found.add(
                                new Expiry(member.name(), false, side.label() + "-ca", file.where(), authority)));
                if (file.certificates().isEmpty()) {
                    gaps.accept(new Gap(member.name(), file.where(), file.certificateProblem()));
                }
            });
            for (Url url : runtime.settings().listeners(side).stream()
                    .filter(Url::secure)
                    .toList()) {
                try {
                    found.add(new Expiry(
                            member.name(),
                            true,
                            side.label(),
                            url.toString(),
                            limiting(Probes.served(member.dialer(), url.local(), member.deadline()), verifier)));
                } catch (IOException e) {
                    gaps.accept(new Gap(member.name(), url.toString(), Probes.explain(e)));
                }
            }
        }
        KubeadmPki.of(member.deployment(), member.files()::get)
                .ifPresent(kept -> kept.clients().forEach((client, pair) -> {
                    Verifier verifier = new Verifier(kept.authority().chain(), Instant.now(), GoRelease.LENIENT);
                    if (pair.chain().isEmpty()) {
                        gaps.accept(new Gap(
                                member.name(),
                                client.certificate(),
                                pair.certificate().certificateProblem()));
                    } else {
                        found.add(new Expiry(
                                member.name(),
                                false,
                                client.name(),
                                client.certificate(),
                                limiting(pair.chain(), verifier)));
                    }
                }));
        return found;
    }

    /** The operator's own pair and the applications', as they lie in a folder on this machine. */
    public static List<Expiry> of(CertificateFolder folder, List<LiveMember> members, Consumer<Gap> gaps) {
        Verifier verifier = new Verifier(folder.read("ca", "").certificates(), Instant.now(), GoRelease.LENIENT);
        BiFunction<String, Pair, Expiry> expiry = (role, pair) ->
                new Expiry("", false, role, pair.certificate().where(), limiting(pair.chain(), verifier));
        List<String> kept = members.stream()
                .flatMap(member -> KubeadmPki.of(member.deployment(), member.files()::get).stream())
                .flatMap(files -> files.clients().keySet().stream())
                .map(KubeadmPaths.Client::name)
                .toList();
        Application.unreadable(folder)
                .forEach(file -> gaps.accept(new Gap("", file.where(), file.certificateProblem())));
        return Stream.concat(
                        Stream.of(folder.client())
                                .filter(pair -> !pair.chain().isEmpty())
                                .map(pair -> expiry.apply("operator", pair)),
                        Application.in(folder, kept).stream()
                                .map(application -> expiry.apply("application", application.pair())))
                .toList();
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
