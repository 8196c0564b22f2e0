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
        List<String> names = folder.leafNames();
        if (names.isEmpty()) {
            findings.add(new Finding(
                    FindingId.CERT_MISSING,
                    Finding.Severity.ERROR,
                    "",
                    folder.folder().toString(),
                    "This folder holds no certificate.",
                    "It needs ca.pem, and NAME.pem with NAME-key.pem for each member."));
        }
        Map<Certificate, String> owners = new HashMap<>();
        for (String name : names) {
            Credentials server = folder.credentials(name, Side.CLIENT);
            boolean ownPeerPair = Files.exists(folder.path("peer-cert", name));
            // An application's certificate has no SAN and cannot serve. Anything else is taken for a member's.
            boolean client = name.equals("client")
                    || Application.named(folder, name).askedForAsClient(folder)
                    || (!ownPeerPair
                            && server.judgeable().chain().stream()
                                    .limit(1)
                                    .anyMatch(leaf -> leaf.names().isEmpty() && !leaf.allows(Usage.SERVER)));
            Check.Report report = new Check.Report(client ? "" : name, findings::add);
            for (Side side : client ? List.of(Side.CLIENT) : List.of(Side.values())) {
                Credentials credentials = folder.credentials(name, side);
                credentials.defects().forEach(defect -> report.defect(true, defect, ""));
                if (credentials.judgeable().chain().isEmpty()
                        || credentials.authorities().isEmpty()) {
                    continue;
                }
                String where = credentials.pair().orElseThrow().certificate().where();
                Certificate leaf = credentials.chain().get(0);
                new Verifier(credentials.authorities(), now, GoRelease.NEWEST)
                        .judge(where, credentials.chain(), client ? Set.of(Usage.CLIENT) : Set.of(Usage.values()))
                        .forEach(defect -> report.defect(true, defect, ""));
                if (!client) {
                    WideTrustCheck.judge(credentials, new Check.Report("", findings::add));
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
}
