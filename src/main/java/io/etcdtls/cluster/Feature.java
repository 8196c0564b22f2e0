package io.etcdtls.cluster;

/** The one table of what each etcd release can do. Each entry lists ranges as "from-before". */
public enum Feature {
    SUPPORTED("2.3-3.8"),
    GRPC("3.0-"),
    BOTH_SCHEMES_ON_ONE_PORT("3.1-"),
    RACES_ON_A_SHARED_PORT("3.3-3.4.25 3.5-3.5.8"),
    CHECKS_PEER_SOURCE_ADDRESS("3.2-"),
    LEADER_HAND_OVER("3.3-"),
    RELOADS_LEAF_PAIRS("3.3-"),
    LOGS_REJECTED_CLIENTS("3.3-"),
    METRICS_LISTENER("3.3-"),
    ACCEPTS_TLS_1_0("2.0-3.0"),
    // Earlier builds of 3.4 may have a Go without it, and 3.5 began with a cap at TLS 1.2.
    SPEAKS_TLS_1_3("3.4.22-3.5 3.5.8-"),
    TLS_VERSION_SETTINGS("3.4.25-3.5 3.5.8-"),
    // Go leaves 3DES out only in a program whose go.mod names 1.23 or later.
    OFFERS_3DES_BY_DEFAULT("2.0-3.4.36 3.5-3.5.19"),
    USERS_WITHOUT_PASSWORDS("3.4-"),
    REVOCATION_LISTS("3.3-"),
    READS_ONLY_DER_VERSION_2_LISTS("3.6-"),
    // Beside listen-client-http-urls, earlier releases let a revoked client in on the gRPC port.
    REVOKES_ON_A_SPLIT_PORT("3.5.32-3.6 3.6.13-"),
    // In earlier releases a crash under load, or in a compaction or defragmentation, can leave a wrong revision.
    SURVIVES_A_KILL("3.4.32-3.5 3.5.14-"),
    WARNS_OF_FLAG_WITH_VARIABLE("3.3-3.4"),
    REFUSES_FLAG_WITH_VARIABLE("3.4-"),
    CA_FILE_DEMANDS_CLIENT_CERTIFICATES("3.4-"),
    MEMBER_UPDATE_KEEPS_LEARNERS("3.5.31-3.6 3.6.12-"),
    GATEWAY_V3_ALPHA("3.0-3.3"),
    GATEWAY_V3_BETA("3.3-3.4"),
    OLD_LOG_FLAGS("2.0-3.5"),
    V2_STORE("2.0-3.6"),
    V2_API_BY_DEFAULT("2.0-3.4"),
    // Go refuses them only in a program whose go.mod names 1.23 or later.
    REFUSES_NEGATIVE_SERIALS("3.4.36-3.5 3.5.19-"),
    READS_CONFIG_FILE_VARIABLE("3.4-"),
    REFUSES_MALFORMED_VARIABLES("2.0-3.0 3.3-"),
    // It logs a warning with a logger that is not there yet.
    PANICS_ON_LEASE_CHECKPOINTS("3.4.20-3.5"),
    DEFAULT_COMPACTION_MODE_IN_FILES("3.6-"),
    IGNORES_VERSION_VARIABLE("3.5-"),
    LISTENS_ON_ADDRESSES_ONLY("3.2-"),
    ADVERTISED_URLS_NEED_A_HOST("3.4-"),
    TAKES_AN_EMPTY_URL_LIST("3.4-"),
    DROPS_REPEATED_URLS("3.4.28-3.5 3.5.10-"),
    SOCKET_URLS_ARE_PATHS("3.5.13-"),
    KNOWS_ALL_OF_GOS_SUITES("3.4.22-"),
    COMPACTS_BY_DURATION("3.3-"),
    REFUSES_NEGATIVE_RETENTION("3.3.23-3.4 3.4.10-"),
    ZAP_LOGGER_ONLY("3.5-"),
    SKIPS_THE_V2_CHECK("3.5.32-3.6 3.6.13-"),
    REFUSES_EMPTY_DISCOVERY_ENDPOINTS("3.6.1-"),
    // Its YAML library reads 2e6 as text.
    EXPONENTS_NEED_A_SIGN("3.2-3.4.19"),
    // Their builds have Go 1.24.8 or later, which takes brackets only around an IPv6 address.
    REFUSES_BRACKETS_WITHOUT_IPV6("3.4.38-3.5 3.5.24-3.6 3.6.6-"),
    // Go 1.24.8 and 1.24.9 went too far, and refused [::ffff:192.0.2.1] as well.
    REFUSES_MAPPED_ADDRESSES("3.4.38-3.4.39 3.5.24-3.5.25"),
    NO_CERTIFICATE_LIFETIME_IN_FILES("3.5.0-3.5.1"),
    ASKS_PEERS_FOR_THE_SRV_DOMAIN("3.1-"),
    // Before that, only the older ca-file spares the peers that name.
    TRUSTED_CA_FILE_SPARES_THE_SRV_DOMAIN("3.4-"),
    GATEWAY_OFF_IN_FILES("3.4-3.5"),
    GRPC_PROXY_REFUSES_COMMON_NAMES("3.4-"),
    V2_PROXY("2.0-3.6");

    private final String ranges;

    Feature(String ranges) {
        this.ranges = ranges;
    }

    boolean presentIn(Version version) {
        return version.within(ranges);
    }
}
