package io.etcdtls.audit;

import io.etcdtls.cluster.Addresses;
import io.etcdtls.cluster.Side;
import io.etcdtls.pki.Application;
import io.etcdtls.pki.Certificate;
import io.etcdtls.pki.CertificateFolder;
import io.etcdtls.pki.Credentials;
import io.etcdtls.pki.GoRelease;
import io.etcdtls.pki.Usage;
import io.etcdtls.pki.Verifier;
import java.nio.file.Files;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** Judges a certificate folder with no cluster at hand. The files' names and content say which role each plays. */
public final class FolderAudit {
    private FolderAudit() {}

    public static Audit of(CertificateFolder folder, Instant now) {
        List<Finding> findings = new ArrayList<>();
        Report whole = new Report("", findings::add);
        List<String> names = folder.leafNames();
        if (names.isEmpty()) {
            whole.error(
                    FindingId.CERT_MISSING,
                    folder.folder().toString(),
                    "This folder holds no certificate.",
                    "It needs ca.pem, and NAME.pem with NAME-key.pem for each member.");
        }
        Map<Certificate, String> owners = new HashMap<>();
        for (String name : names) {
            Credentials server = folder.credentials(name, Side.CLIENT);
            boolean ownPeerPair = Files.exists(folder.path("peer-cert", name));
            // An application's certificate has no SAN and cannot serve. Anything else is taken for a member's.
            boolean client = name.equals("client")
                    || Application.named(folder, name).askedForAsClient(folder)
                    || (!ownPeerPair && cannotServe(server.judgeable().chain()));
            Report report = client ? whole : whole.about(name);
            for (Side side : client ? List.of(Side.CLIENT) : List.of(Side.values())) {
                Credentials credentials = folder.credentials(name, side);
                report.defects(credentials.defects(), "");
                if (credentials.judgeable().chain().isEmpty()
                        || credentials.authorities().isEmpty()) {
                    continue;
                }
                String where = credentials.pair().orElseThrow().certificate().where();
                Certificate leaf = credentials.chain().get(0);
                Verifier verifier = new Verifier(credentials.authorities(), now, GoRelease.NEWEST);
                Set<Usage> usages = client ? Set.of(Usage.CLIENT) : Set.of(Usage.values());
                report.defects(verifier.judge(where, credentials.chain(), usages), "");
                if (!client) {
                    WideTrustCheck.judge(credentials, whole);
                }
                if (!client && leaf.names().isEmpty()) {
                    report.error(
                            FindingId.CERT_SAN,
                            where,
                            "This certificate has no SAN, and Go ignores the common name.",
                            "Reissue it with the member's addresses and names.");
                }
                leaf.dnsNames().stream()
                        .filter(dns -> Addresses.literal(dns).isPresent() && !leaf.isFor(dns))
                        .forEach(dns -> report.error(
                                FindingId.CERT_SAN,
                                where,
                                "This certificate has the address " + dns
                                        + " as a DNS name, where Go never looks for an address.",
                                "Reissue it with IP:" + dns + "."));
                if (!client && !owners.computeIfAbsent(leaf, first -> name).equals(name)) {
                    report.warning(
                            FindingId.CERT_SAN,
                            where,
                            "This is the same certificate as " + owners.get(leaf) + "'s.",
                            "Check it against the cluster with -f or --host.");
                }
            }
        }
        return new Audit(findings);
    }

    private static boolean cannotServe(List<Certificate> chain) {
        return !chain.isEmpty()
                && chain.get(0).names().isEmpty()
                && !chain.get(0).allows(Usage.SERVER);
    }
}
