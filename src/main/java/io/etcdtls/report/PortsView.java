package io.etcdtls.report;

import io.etcdtls.cluster.Url;
import io.etcdtls.etcd.Handshake;
import io.etcdtls.pki.Certificate;
import io.etcdtls.report.JsonDocument.HandshakeItem;
import io.etcdtls.report.JsonDocument.IdentityItem;
import io.etcdtls.report.JsonDocument.PolicyItem;
import io.etcdtls.report.JsonDocument.PortItem;
import io.etcdtls.survey.Handshakes;
import io.etcdtls.survey.ListeningPort;
import io.etcdtls.survey.PortPolicy;
import io.etcdtls.survey.Survey;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.BiConsumer;
import java.util.stream.Collectors;

/** Each port's policy beside what a handshake with it showed. The text and the page are made from the JSON's items. */
public record PortsView(Survey survey, Handshakes handshakes) {
    private static final int MAX_CAS_IN_TEXT = 5;
    private static final int SHORT_FINGERPRINT = 16;

    /** The ports of one side, on whichever members, that differ in nothing but their leaves. */
    private record Block(String ports, List<List<String>> facts) {}

    List<PortItem> items() {
        return survey.readable().stream()
                .flatMap(node -> ListeningPort.of(node.settings()).stream()
                        .map(port -> new PortItem(
                                node.name(),
                                Words.word(port.kind()),
                                port.number(),
                                port.urls().stream().map(Url::toString).toList(),
                                port.takesPlaintext(),
                                port.servesTls() ? item(PortPolicy.of(node, port.kind())) : null,
                                handshakes.at(node, port).map(PortsView::item).orElse(null))))
                .toList();
    }

    void show(Screen out) {
        List<Block> blocks = blocks(false);
        if (blocks.isEmpty()) {
            return;
        }
        out.line(Screen.tone(Screen.Tone.STRONG, "Ports")
                + (survey.live() ? "" : ", as configured. No handshake was made."));
        for (Block block : blocks) {
            out.line(block.ports() + (block.facts().isEmpty() ? ": plaintext only" : ""));
            block.facts().forEach(fact -> out.line(String.format(Locale.ROOT, "  %-10s %s", fact.get(0), fact.get(1))));
        }
        out.blank();
    }

    ReportPage.Ports part() {
        List<List<String>> rows = new ArrayList<>(List.of(List.of("PORTS", "PROPERTY", "VALUE")));
        for (Block block : blocks(true)) {
            List<List<String>> facts = block.facts().isEmpty() ? List.of(List.of("plaintext", "only")) : block.facts();
            for (int row = 0; row < facts.size(); row++) {
                rows.add(List.of(
                        row == 0 ? block.ports() : "",
                        facts.get(row).get(0),
                        facts.get(row).get(1)));
            }
        }
        return new ReportPage.Ports(
                survey.live()
                        ? "The handshake and the leaf were measured. The rest is as configured, or the release's default."
                        : "As configured, or the release's default. No handshake was made.",
                ReportPage.Table.of(rows));
    }

    /** @param whole with every CA, and with whole fingerprints */
    private List<Block> blocks(boolean whole) {
        Map<List<Object>, List<PortItem>> alike = items().stream()
                .collect(Collectors.groupingBy(
                        port -> List.of(port.kind().equals("peer"), facts(port, whole)),
                        LinkedHashMap::new,
                        Collectors.toList()));
        List<Block> blocks = new ArrayList<>();
        for (List<PortItem> same : alike.values()) {
            List<List<String>> facts = facts(same.get(0), whole);
            Set<List<String>> leaves = new LinkedHashSet<>();
            for (PortItem port : same) {
                Optional.ofNullable(port.handshake())
                        .map(HandshakeItem::leaf)
                        .ifPresent(leaf -> leaves.add(List.of("leaf", port.member() + ": " + describe(leaf, whole))));
            }
            facts.addAll(leaves);
            blocks.add(new Block(heading(same), facts));
        }
        return blocks;
    }

    private static String heading(List<PortItem> ports) {
        Map<String, String> members = ports.stream()
                .collect(Collectors.groupingBy(
                        port -> port.kind() + (port.port() == 0 ? " socket" : " port " + port.port()),
                        LinkedHashMap::new,
                        Collectors.mapping(PortItem::member, Collectors.joining(", "))));
        return members.entrySet().stream()
                .map(port -> port.getKey() + " on " + port.getValue())
                .collect(Collectors.joining("; "));
    }

    private List<List<String>> facts(PortItem port, boolean whole) {
        List<List<String>> facts = new ArrayList<>();
        PolicyItem tls = port.tls();
        if (tls == null) {
            return facts;
        }
        BiConsumer<String, String> fact = (name, text) -> facts.add(List.of(name, text));
        if (port.plaintext()) {
            fact.accept("plaintext", "is taken too, and passes none of these checks");
        }
        fact.accept("versions", versions(tls) + (tls.versionsConfigured() ? "" : " (default)"));
        if (tls.minVersion().equals("TLS1.3")) {
            fact.accept("suites", "those of TLS1.3, which cannot be chosen");
        } else if (tls.suites().isEmpty()) {
            fact.accept("suites", "Go's default");
        } else {
            tls.suites().forEach(suite -> fact.accept("suite", suite));
        }
        fact.accept(
                "callers",
                (tls.clientCertificates() ? "need a certificate" : "need no certificate")
                        + (tls.allowedNames().isEmpty()
                                ? ""
                                : "; allowed names: " + String.join(", ", tls.allowedNames())));
        int shown = whole ? tls.cas().size() : MAX_CAS_IN_TEXT;
        tls.cas().stream().limit(shown).forEach(ca -> fact.accept("trusts", describe(ca, whole)));
        if (tls.cas().size() > shown) {
            fact.accept("trusts", (tls.cas().size() - shown) + " more, which -o json and --report list");
        } else if (tls.cas().isEmpty()) {
            fact.accept("trusts", "no CA file is in use, or it could not be read");
        }
        Integer serials = tls.revokedSerials();
        fact.accept(
                "revoked",
                tls.revocationList() == null
                        ? "no list"
                        : serials == null
                                ? "its list could not be read"
                                : Words.count(serials, "serial number")
                                        + (tls.revocationsIgnored()
                                                ? ", which this release ignores on this port"
                                                : ""));
        if (survey.live()) {
            HandshakeItem seen = port.handshake();
            if (seen == null) {
                fact.accept("handshake", "none was made");
            } else if (seen.protocol() == null) {
                fact.accept("handshake", "failed: " + seen.problem());
            } else {
                fact.accept("handshake", seen.protocol() + ", " + seen.suite());
                fact.accept("", "a caller with no certificate " + anonymous(seen));
            }
        }
        return facts;
    }

    private static String versions(PolicyItem tls) {
        if (tls.maxVersion() == null) {
            return tls.minVersion() + " and whatever later one its build has";
        }
        return tls.minVersion() + (tls.minVersion().equals(tls.maxVersion()) ? " only" : " to " + tls.maxVersion());
    }

    private static String anonymous(HandshakeItem seen) {
        Boolean refused = seen.refusesAnonymous();
        if (refused == null) {
            return seen.problem() == null ? "was not tried" : "was not seen to be refused or let in: " + seen.problem();
        }
        return refused ? "was refused" : "was let in";
    }

    private static String describe(IdentityItem certificate, boolean whole) {
        return (certificate.subject().isEmpty() ? "no subject" : certificate.subject())
                + ", until " + certificate.expires().split("T", 2)[0] + ", SHA-256 "
                + (whole ? certificate.sha256() : certificate.sha256().substring(0, SHORT_FINGERPRINT) + "...");
    }

    private static PolicyItem item(PortPolicy policy) {
        return new PolicyItem(
                policy.minVersion(),
                policy.maxVersion().orElse(null),
                policy.versionsConfigured(),
                policy.suites(),
                policy.demandsCertificate(),
                policy.allowedNames(),
                policy.authorities().stream().map(PortsView::item).toList(),
                policy.revocations().map(PortPolicy.Revocations::file).orElse(null),
                policy.revocations().flatMap(PortPolicy.Revocations::serials).orElse(null),
                policy.revocations().filter(PortPolicy.Revocations::ignored).isPresent());
    }

    private static HandshakeItem item(Handshake seen) {
        return new HandshakeItem(
                seen.url().toString(),
                seen.agreed().map(Handshake.Agreed::version).orElse(null),
                seen.agreed().map(Handshake.Agreed::suite).orElse(null),
                seen.agreed().map(agreed -> item(agreed.leaf())).orElse(null),
                seen.refusesAnonymous().orElse(null),
                seen.problem().orElse(null));
    }

    private static IdentityItem item(Certificate certificate) {
        return new IdentityItem(
                certificate.subject(),
                certificate.fingerprint(),
                certificate.notAfter().toString());
    }
}
