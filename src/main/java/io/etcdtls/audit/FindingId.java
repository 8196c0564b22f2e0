package io.etcdtls.audit;

import io.etcdtls.pki.Defect;
import java.util.Locale;
import java.util.Set;

/** Every kind of finding. Scripts depend on these names, and docs/findings.md explains each. An error blocks every run, unless its id says here when it is excused. */
public enum FindingId {
    HOST_UNREACHABLE(Matters.ALWAYS, Cure.REPAIR),
    HOST_ACCESS(Matters.ALWAYS, Cure.REPAIR),
    HOST_TOOLS(Matters.ALWAYS, Cure.TAKING_UP),
    DEPLOYMENT_UNSUPPORTED(Matters.ALWAYS, Cure.REPAIR),
    DEPENDENT_UNIT(Matters.TO_A_RESTART, Cure.NONE),
    DATA_FOLDER(Matters.TO_A_RESTART, Cure.NONE),
    API_SERVER,
    VERSION_UNSUPPORTED(Matters.ALWAYS, Cure.REPAIR),
    ETCD_RIGHTS(Matters.ALWAYS, Cure.TAKING_UP),
    CERT_SAN(Matters.TO_CERTIFICATES, Cure.TAKING_UP),
    CERT_USAGE(Matters.TO_CERTIFICATES, Cure.TAKING_UP),
    CERT_CHAIN(Matters.TO_CERTIFICATES, Cure.TAKING_UP),
    CERT_VALIDITY(Matters.TO_CERTIFICATES, Cure.TAKING_UP),
    CERT_ALGORITHM(Matters.TO_CERTIFICATES, Cure.TAKING_UP),
    CERT_KEY(Matters.TO_CERTIFICATES, Cure.TAKING_UP),
    CERT_MISSING(Matters.TO_CERTIFICATES, Cure.TAKING_UP),
    CERT_UNREADABLE(Matters.TO_CERTIFICATES, Cure.REPAIR),
    CERT_KEPT,
    CERT_REVOKED(Matters.TO_CERTIFICATES, Cure.TAKING_UP),
    CERT_ALLOWED_NAME(Matters.TO_CERTIFICATES, Cure.TAKING_UP),
    CA_NEWER,
    CA_OLD_TRUSTED,
    CA_COPY,
    AUTO_TLS(Matters.TO_CERTIFICATES, Cure.TAKING_UP),
    CIPHER_SUITES(Matters.ALWAYS, Cure.TAKING_UP),
    WEAK_TLS,
    PEER_SOURCE_ADDRESS(Matters.TO_CERTIFICATES, Cure.TAKING_UP),
    PEER_TRUST_SHARED,
    TRUST_TOO_WIDE(Matters.TO_CERTIFICATES, Cure.TAKING_UP),
    PEER_LINK(Matters.TO_A_MEMBER, Cure.REPAIR),
    PROXY_ENVIRONMENT(Matters.ALWAYS, Cure.TAKING_UP),
    GATEWAY_CN(Matters.TO_CERTIFICATES, Cure.TAKING_UP),
    SERVER_CN(Matters.TO_CERTIFICATES, Cure.TAKING_UP),
    URL_SCHEME(Matters.TO_A_MEMBER, Cure.REPAIR),
    URL_INVALID(Matters.ALWAYS, Cure.REPAIR),
    LISTEN_LOOPBACK(Matters.ALWAYS, Cure.REPAIR),
    PLAINTEXT_OPEN,
    PLAINTEXT_CLIENT,
    TLS_CLIENT,
    ADDRESS_CLIENT,
    SHARED_PORT,
    CLIENT_AUTH,
    METRICS_LISTENER,
    PROBE_ADDRESS(Matters.ALWAYS, Cure.REPAIR),
    CANARY_LOG(Matters.ALWAYS, Cure.REPAIR),
    PATRONI_PAUSE,
    CONFIG_CONFLICT,
    CONFIG_IGNORED(Matters.ALWAYS, Cure.REPAIR),
    CONFIG_PENDING(Matters.ALWAYS, Cure.REPAIR),
    CONFIG_MALFORMED,
    CONFIG_REMOVED(Matters.ALWAYS, Cure.TAKING_UP),
    CONFIG_UNSAFE(Matters.ALWAYS, Cure.TAKING_UP),
    MEMBER_ADDRESS,
    MEMBER_DUPLICATE(Matters.ALWAYS, Cure.TAKING_UP),
    MEMBER_UNSTARTED(Matters.TO_A_MEMBER, Cure.REPAIR),
    MEMBER_LEARNER(Matters.TO_A_MEMBER, Cure.REPAIR),
    MEMBER_FOREIGN(Matters.TO_A_MEMBER, Cure.TAKING_UP),
    QUORUM(Matters.TO_A_MEMBER, Cure.REPAIR),
    ALARM(Matters.TO_A_MEMBER, Cure.REPAIR),
    DISK_SPACE(Matters.ALWAYS, Cure.TAKING_UP),
    JOIN_SELF_ONLY(Matters.TO_A_MEMBER, Cure.REPAIR),
    DISCOVERY_URL,
    SNAPSHOT_V2,
    START_FAILURE,
    LOG_TLS;

    final Matters matters;
    final Cure curedBy;

    FindingId() {
        this(Matters.ALWAYS, Cure.NONE);
    }

    FindingId(Matters matters, Cure curedBy) {
        this.matters = matters;
        this.curedBy = curedBy;
    }

    /** Whether it is true of any member whose address is gone, and ends when that member moves. */
    boolean curedByAMove() {
        return this == QUORUM || this == PEER_LINK;
    }

    /** Whether it judges certificates, and so may go away with other ones. */
    public boolean ofCertificates() {
        return matters == Matters.TO_CERTIFICATES
                || Set.of(CERT_KEPT, CIPHER_SUITES, PEER_TRUST_SHARED).contains(this);
    }

    public String id() {
        return name().toLowerCase(Locale.ROOT).replace('_', '-');
    }

    static FindingId of(Defect.Kind kind) {
        return switch (kind) {
            case NAME -> CERT_SAN;
            case USAGE -> CERT_USAGE;
            case CHAIN -> CERT_CHAIN;
            case VALIDITY -> CERT_VALIDITY;
            case ALGORITHM -> CERT_ALGORITHM;
            case KEY -> CERT_KEY;
            case MISSING -> CERT_MISSING;
        };
    }
}
