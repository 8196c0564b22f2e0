package io.etcdtls.cluster;

import java.util.Arrays;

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
    // In earlier releases a crash under load, or in a compaction or defragmentation, can leave a wrong revision.
    SURVIVES_A_KILL("3.4.32-3.5 3.5.14-"),
    WARNS_OF_FLAG_WITH_VARIABLE("3.3-3.4"),
    REFUSES_FLAG_WITH_VARIABLE("3.4-"),
    CA_FILE_DEMANDS_CLIENT_CERTIFICATES("3.4-"),
    MEMBER_UPDATE_KEEPS_LEARNERS("3.5.31-3.6 3.6.12-"),
    GATEWAY_V3_ALPHA("3.0-3.3"),
    GATEWAY_V3_BETA("3.3-3.4"),
    CA_FILE_FLAGS("2.0-3.4"),
    OLD_LOG_FLAGS("2.0-3.5"),
    V2_API("2.0-3.6"),
    V2_DISCOVERY("2.0-3.7"),
    EXPERIMENTAL_FLAGS("3.0-3.7");

    private final String ranges;

    Feature(String ranges) {
        this.ranges = ranges;
    }

    boolean presentIn(Version version) {
        return Arrays.stream(ranges.split(" "))
                .map(range -> range.split("-", -1))
                .anyMatch(range -> version.compareTo(Version.find(range[0]).orElseThrow()) >= 0
                        && Version.find(range[1])
                                .map(end -> version.compareTo(end) < 0)
                                .orElse(true));
    }
}
