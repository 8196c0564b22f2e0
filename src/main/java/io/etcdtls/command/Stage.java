package io.etcdtls.command;

import io.etcdtls.cluster.Goal;
import io.etcdtls.cluster.Side;
import io.etcdtls.cluster.Url;
import io.etcdtls.deployment.Settings;
import java.util.Arrays;
import java.util.List;

/** The next stage of the journey from plain HTTP to mutual TLS. */
public enum Stage {
    /** A run is unfinished, and has to go on or back. */
    FINISH_RUN,
    /** A member is down, or a peer link fails. */
    REPAIR,
    MIGRATE,
    /** The client port serves TLS, and plaintext beside it until the last client has moved. */
    MOVE_CLIENTS,
    /** The plan covers only peers or only clients, and the other side has no TLS. */
    OTHER_SIDE,
    RENEW;

    /** What follows once the members run as the goal wants it. */
    public static Stage after(Goal goal, List<Settings> members) {
        if (goal.secures(Side.CLIENT)
                && !goal.closesPlaintext()
                && members.stream()
                        .flatMap(settings -> settings.listeners(Side.CLIENT).stream())
                        .anyMatch(Url::plain)) {
            return MOVE_CLIENTS;
        }
        return Arrays.stream(Side.values())
                        .filter(side -> !goal.secures(side))
                        .anyMatch(side -> members.stream()
                                .anyMatch(settings ->
                                        settings.listeners(side).stream().noneMatch(Url::secure)))
                ? OTHER_SIDE
                : RENEW;
    }
}
