package io.etcdtls.operation;

import io.etcdtls.audit.Finding;
import io.etcdtls.audit.FindingId;
import java.util.EnumSet;
import java.util.function.Predicate;

/** Which errors stand in the way of which work. A migration and a rotation accept none. */
public enum FindingFilter implements Predicate<Finding> {
    /** Before certificates are chosen: those that nothing uses yet are about to be replaced, and are judged then. */
    APART_FROM_CERTIFICATES(id -> !id.id().startsWith("cert-") && id != FindingId.SERVER_CN),
    /** Whether a folder of certificates would work on this cluster. */
    OF_CERTIFICATES(
            id -> id.id().startsWith("cert-") || id == FindingId.PEER_SOURCE_ADDRESS || id == FindingId.SERVER_CN),
    /** A learner or a bound unit is in the way of a run, and is no fault of the cluster. */
    OF_A_BROKEN_CLUSTER(
            id -> id != FindingId.MEMBER_LEARNER && id != FindingId.DEPENDENT_UNIT && id != FindingId.DATA_FOLDER),
    /** A broken cluster has many errors. These are the ones that would still be there after the repair. */
    AGAINST_A_RESCUE(EnumSet.of(
            FindingId.CERT_SAN,
            FindingId.CERT_USAGE,
            FindingId.CERT_CHAIN,
            FindingId.CERT_VALIDITY,
            FindingId.CERT_ALGORITHM,
            FindingId.CERT_KEY,
            FindingId.CERT_MISSING,
            FindingId.CERT_ALLOWED_NAME,
            FindingId.CERT_REVOKED,
            FindingId.DATA_FOLDER,
            FindingId.SERVER_CN,
            FindingId.DEPENDENT_UNIT,
            FindingId.CIPHER_SUITES,
            FindingId.PEER_SOURCE_ADDRESS,
            FindingId.PROXY_ENVIRONMENT,
            FindingId.CONFIG_CONFLICT,
            FindingId.CONFIG_MALFORMED,
            FindingId.CONFIG_REMOVED,
            FindingId.CONFIG_UNSAFE,
            FindingId.MEMBER_DUPLICATE,
            FindingId.MEMBER_FOREIGN,
            FindingId.DISK_SPACE,
            FindingId.HOST_TOOLS,
            FindingId.AUTO_TLS,
            FindingId.ETCD_RIGHTS)::contains),
    /** Certificates that are on their way out need only keep the links working, and those are probed. */
    AGAINST_A_REVERT(id -> !id.id().startsWith("cert-")
            && id != FindingId.AUTO_TLS
            && id != FindingId.GATEWAY_CN
            && id != FindingId.SERVER_CN),
    /** Nothing restarts, so only what hides a member's true settings is in the way. */
    AGAINST_A_HANDOVER(EnumSet.of(
            FindingId.CONFIG_PENDING,
            FindingId.CONFIG_MALFORMED,
            FindingId.MEMBER_FOREIGN,
            FindingId.HOST_TOOLS,
            FindingId.ETCD_RIGHTS)::contains),
    /** A host that has yet to join is no member and does not serve. What counts is whether it could. */
    AGAINST_AN_ENROLMENT(
            id -> id.id()
                    .matches(
                            "cert-.*|server-cn|config-.*|peer-source-address|proxy-environment|member-duplicate|host-tools|url-invalid|listen-loopback|cipher-suites")),
    /** What would keep a member from starting again, or take another service down. A run's own traces are excused. */
    AGAINST_TAKING_UP(
            EnumSet.of(
                    FindingId.CONFIG_MALFORMED,
                    FindingId.CONFIG_CONFLICT,
                    FindingId.DEPENDENT_UNIT,
                    FindingId.DATA_FOLDER)::contains);

    @SuppressWarnings("ImmutableEnumChecker")
    private final Predicate<FindingId> ids;

    FindingFilter(Predicate<FindingId> ids) {
        this.ids = ids;
    }

    @Override
    public boolean test(Finding finding) {
        return finding.error() && ids.test(finding.id());
    }
}
