package io.etcdtls.audit;

import io.etcdtls.pki.Defect;
import java.util.Locale;

/** Every kind of finding. Scripts depend on these names, and docs/findings.md explains each. */
public enum FindingId {
    HOST_UNREACHABLE,
    HOST_ACCESS,
    HOST_TOOLS,
    DEPLOYMENT_UNSUPPORTED,
    DEPENDENT_UNIT,
    DATA_FOLDER,
    API_SERVER,
    VERSION_UNSUPPORTED,
    ETCD_RIGHTS,
    CERT_SAN,
    CERT_USAGE,
    CERT_CHAIN,
    CERT_VALIDITY,
    CERT_ALGORITHM,
    CERT_KEY,
    CERT_MISSING,
    CERT_UNREADABLE,
    CERT_KEPT,
    CERT_REVOKED,
    CERT_ALLOWED_NAME,
    CA_NEWER,
    AUTO_TLS,
    CIPHER_SUITES,
    PEER_SOURCE_ADDRESS,
    PEER_TRUST_SHARED,
    TRUST_TOO_WIDE,
    PEER_LINK,
    PROXY_ENVIRONMENT,
    GATEWAY_CN,
    SERVER_CN,
    URL_SCHEME,
    URL_INVALID,
    LISTEN_LOOPBACK,
    PLAINTEXT_OPEN,
    PLAINTEXT_CLIENT,
    SHARED_PORT,
    CLIENT_AUTH,
    METRICS_LISTENER,
    PROBE_ADDRESS,
    CANARY_LOG,
    PATRONI_PAUSE,
    CONFIG_CONFLICT,
    CONFIG_IGNORED,
    CONFIG_PENDING,
    CONFIG_MALFORMED,
    CONFIG_REMOVED,
    CONFIG_UNSAFE,
    MEMBER_DUPLICATE,
    MEMBER_UNSTARTED,
    MEMBER_LEARNER,
    MEMBER_FOREIGN,
    QUORUM,
    ALARM,
    DISK_SPACE,
    JOIN_SELF_ONLY,
    DISCOVERY_URL,
    SNAPSHOT_V2,
    START_FAILURE,
    LOG_TLS;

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
