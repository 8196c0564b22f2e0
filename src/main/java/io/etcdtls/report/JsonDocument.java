package io.etcdtls.report;

import com.fasterxml.jackson.annotation.JsonUnwrapped;
import io.etcdtls.clients.ClientChange;
import io.etcdtls.cluster.Json;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** What each command that only looks prints with -o json. The names are released: see docs/automation.md. */
sealed interface JsonDocument {
    int VERSION = 1;

    record AuditDocument(
            List<FindingItem> findings, @Nullable String cluster, List<MemberItem> members, List<LinkItem> links)
            implements JsonDocument {}

    record ReviewDocument(@JsonUnwrapped AuditDocument audit, List<PortItem> ports) implements JsonDocument {}

    record PlanDocument(String plan, @JsonUnwrapped AuditDocument audit) implements JsonDocument {}

    record StatusDocument(
            @Nullable String cluster,
            List<MemberItem> members,
            List<LinkItem> links,
            @Nullable String run,
            String state,
            @Nullable String next,
            List<DifferenceItem> differences,
            Map<String, String> standing,
            List<ClientItem> clients,
            String name)
            implements JsonDocument {}

    record FleetDocument(List<ClusterItem> clusters) implements JsonDocument {}

    record ClusterItem(
            String name,
            String plan,
            int exit,
            @Nullable ErrorItem error,
            @Nullable JsonDocument result) {}

    record ErrorItem(String where, String message, String remedy) {}

    record DifferenceItem(String text, @Nullable String command) {}

    record ClientsDocument(List<ClientItem> clients, List<GapItem> gaps, List<ClientChange> changes)
            implements JsonDocument {}

    record CheckDocument(List<FindingItem> findings) implements JsonDocument {}

    record IssueDocument(List<String> written) implements JsonDocument {}

    record ExpiryDocument(List<CertificateItem> certificates, List<String> unread, String name)
            implements JsonDocument {}

    record FindingItem(
            String id, String severity, @Nullable String member, String message, String where, String remedy) {}

    record MemberItem(
            String name,
            String host,
            String role,
            @Nullable String etcd,
            @Nullable String peer,
            @Nullable String client) {}

    record PortItem(
            String member,
            String kind,
            int port,
            List<String> urls,
            boolean plaintext,
            @Nullable PolicyItem tls,
            @Nullable HandshakeItem handshake) {}

    record PolicyItem(
            String minVersion,
            @Nullable String maxVersion,
            boolean versionsConfigured,
            List<String> suites,
            boolean clientCertificates,
            List<String> allowedNames,
            List<IdentityItem> cas,
            @Nullable String revocationList,
            @Nullable Integer revokedSerials,
            boolean revocationsIgnored) {}

    record HandshakeItem(
            String url,
            @Nullable String protocol,
            @Nullable String suite,
            @Nullable IdentityItem leaf,
            @Nullable Boolean refusesAnonymous,
            @Nullable String problem) {}

    record IdentityItem(String subject, String sha256, String expires) {}

    record LinkItem(String from, String to, String state, String detail) {}

    record ClientItem(
            String member,
            String address,
            int port,
            long connections,
            String scheme,
            @Nullable String process,
            @Nullable String reason,
            @Nullable String remedy) {}

    record GapItem(String member, String reason, String remedy) {}

    record CertificateItem(
            @Nullable String member,
            String role,
            String source,
            String where,
            String expires,
            String subject,
            String sha256) {}

    record Envelope(int version, @JsonUnwrapped JsonDocument fields) {}

    default String line() {
        return Json.show(new Envelope(VERSION, this));
    }
}
