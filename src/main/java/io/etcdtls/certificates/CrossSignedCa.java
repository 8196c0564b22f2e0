package io.etcdtls.certificates;

import io.etcdtls.certificates.kubeadm.KubeadmSubjects;
import io.etcdtls.cluster.LocalFiles;
import io.etcdtls.cluster.Side;
import io.etcdtls.pki.Authorities;
import io.etcdtls.pki.Certificate;
import io.etcdtls.pki.CertificateFolder;
import io.etcdtls.pki.Credentials;
import io.etcdtls.pki.Issuer;
import io.etcdtls.pki.Pair;
import io.etcdtls.pki.Usage;
import io.etcdtls.survey.Node;
import io.etcdtls.survey.Supply;
import io.etcdtls.survey.Survey;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * The new CA, signed by the old one. Served after a new leaf, it lets a client that knows only the old CA go on
 * working until the old CA is dropped. It takes the old CA's key, so there may be none.
 */
public record CrossSignedCa(Map<Certificate, Certificate> crossed, boolean needed) {
    public static final CrossSignedCa NONE = new CrossSignedCa(Map.of(), false);

    public static CrossSignedCa between(CertificateFolder old, Survey survey, Supply supply) {
        Map<Certificate, Certificate> crossed = new HashMap<>();
        List<Pair> signers = Stream.concat(
                        old.withEarlier().map(folder -> folder.authority(Side.CLIENT)),
                        KubeadmSubjects.signer(survey).stream())
                .filter(signer -> signer.defects().isEmpty())
                .toList();
        // It has to last as long as the leaves that it is shown with, and no longer.
        Instant until = survey.nodes().stream()
                .flatMap(node ->
                        supply.orPresent(node, Side.CLIENT).chain().stream().limit(1))
                .map(Certificate::notAfter)
                .max(Comparator.naturalOrder())
                .orElse(Instant.EPOCH);
        boolean needed = false;
        for (Node node : survey.nodes()) {
            Credentials present = node.runtime().credentials(Side.CLIENT);
            Credentials wanted = supply.orPresent(node, Side.CLIENT);
            Optional<Certificate> anchor = node.issuer(wanted);
            if (anchor.isEmpty() || present.chain().isEmpty()) {
                continue;
            }
            if (Authorities.vouchFor(wanted.authorities(), present.chain())) {
                // Clients that know only the old CA depend on it until the drop, so a renewal before that keeps it.
                present.chain().stream()
                        .skip(1)
                        .filter(shown -> shown.sameKey(anchor.get())
                                && isCrossSigned(shown, anchor.get(), present)
                                && !wanted.chain().contains(shown))
                        .findFirst()
                        .filter(shown -> !crossed.containsKey(anchor.get()))
                        .flatMap(shown -> renewed(shown, until, old))
                        .ifPresent(renewed -> crossed.put(anchor.get(), renewed));
                continue;
            }
            needed = true;
            signers.stream()
                    .filter(signer -> Authorities.vouchFor(signer.chain(), present.chain()))
                    .findFirst()
                    .ifPresent(signer -> crossed.computeIfAbsent(
                            anchor.get(),
                            authority ->
                                    new Issuer(Optional.empty(), Instant.now()).crossSign(authority, signer, until)));
        }
        return new CrossSignedCa(crossed, needed);
    }

    /**
     * Signs an earlier one again if it ends before the new leaves, or vouches for clients as those of earlier releases
     * do. The old CA's key is looked for below the plan's folder, and beside it, where --certs leaves it. Without it the earlier one stays until it ends.
     */
    private static Optional<Certificate> renewed(Certificate shown, Instant until, CertificateFolder folder) {
        Instant now = Instant.now();
        Optional<Certificate> unexpired =
                Optional.of(shown).filter(earlier -> earlier.notAfter().isAfter(now));
        if (!shown.allows(Usage.CLIENT) && !shown.notAfter().isBefore(until)) {
            return unexpired;
        }
        Path parent = folder.folder().toAbsolutePath().resolveSibling("");
        return Stream.concat(
                        folder.withEarlier(),
                        (Files.isReadable(parent) ? LocalFiles.entries(parent) : List.<Path>of())
                                .stream().map(beside -> new CertificateFolder(beside, Map.of(), folder.store())))
                .filter(beside ->
                        Authorities.vouchFor(beside.trusted().stream().limit(1).toList(), List.of(shown)))
                .map(beside -> beside.authority(Side.CLIENT))
                .filter(signer -> signer.defects().isEmpty())
                // Nothing outlasts its signer, so signing again may gain nothing.
                .filter(signer -> shown.allows(Usage.CLIENT)
                        || signer.chain().get(0).notAfter().isAfter(shown.notAfter()))
                .findFirst()
                .map(signer -> new Issuer(Optional.empty(), now).crossSign(shown, signer, until))
                .filter(again -> again.notAfter().isAfter(now))
                .or(() -> unexpired);
    }

    /** The old CA may have the same name as the new one, and then only its signature tells. */
    private static boolean isCrossSigned(Certificate shown, Certificate authority, Credentials present) {
        return !shown.issuer().equals(authority.issuer())
                || (!shown.equals(authority)
                        && Authorities.vouchFor(
                                Authorities.without(present.authorities(), List.of(authority)), List.of(shown)));
    }

    public Optional<String> notice() {
        Optional<Instant> end =
                crossed.values().stream().map(Certificate::notAfter).min(Comparator.naturalOrder());
        if (!needed) {
            return end.map(last ->
                    "Clients that trust only the old CA keep working until " + last + ", or until it is dropped.");
        }
        return Optional.of(
                crossed.isEmpty()
                        ? "The servers move to a new CA. A client that trusts only the old CA will refuse them."
                        : "The servers move to a new CA. They will also show it signed by the old CA's key, so clients that trust only the old CA keep working.");
    }

    /** With the cross-signed CA after each server's chain. */
    public Supply appliedTo(Survey survey, Supply supply) {
        Supply longer = supply;
        for (Node node : survey.nodes()) {
            Credentials server = supply.of(node.name(), Side.CLIENT);
            Certificate crossSigned = crossed.isEmpty()
                    ? null
                    : node.issuer(server).map(crossed::get).orElse(null);
            if (crossSigned != null) {
                Pair pair = server.pair().orElseThrow().followedBy(List.of(crossSigned));
                longer = longer.with(node.name(), Side.CLIENT, new Credentials(Optional.of(pair), server.trust()));
            }
        }
        return longer;
    }
}
