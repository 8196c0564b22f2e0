package io.etcdtls.survey;

import io.etcdtls.cluster.Goal;
import io.etcdtls.cluster.Side;
import io.etcdtls.cluster.Stop;
import io.etcdtls.pki.Credentials;
import io.etcdtls.pki.Pair;
import java.time.Duration;
import java.util.Map;
import java.util.Optional;

/**
 * What the operator means to do, so that the audit can judge the result before it exists.
 *
 * @param supplied new credentials by member name; a member that is missing will get sound ones
 * @param onHosts the supplied files are on the hosts already, at the paths that they name
 * @param loosens whether a migration may open what is closed, or stop demanding client certificates
 * @param tlsFolder where files go on the hosts, or empty for the usual place
 */
public record Intent(
        Kind kind,
        Goal goal,
        Map<String, Map<Side, Credentials>> supplied,
        Optional<Pair> client,
        boolean onHosts,
        String tlsFolder,
        Duration canary,
        boolean allowDowntime,
        Companions companions,
        Stop stop,
        boolean loosens) {
    public Intent(
            Kind kind,
            Goal goal,
            Map<String, Map<Side, Credentials>> supplied,
            Optional<Pair> client,
            boolean onHosts,
            String tlsFolder,
            Duration canary,
            boolean allowDowntime) {
        this(
                kind,
                goal,
                supplied,
                client,
                onHosts,
                tlsFolder,
                canary,
                allowDowntime,
                Companions.NONE,
                Stop.AUTO,
                false);
    }

    public enum Kind {
        MIGRATE,
        ROTATE,
        DROP_OLD_CA,
        RESCUE,
        REVERT,
        HANDOVER,
        ENROLL;

        public boolean bringsCertificates() {
            return this != REVERT && this != HANDOVER;
        }

        /** Whether its steps may be for a host that is not in the member list. */
        public boolean reachesOutsiders() {
            return this == RESCUE || this == ENROLL;
        }
    }

    public Credentials supplied(Node node, Side side) {
        return supplied.getOrDefault(node.name(), Map.of()).getOrDefault(side, Credentials.NONE);
    }

    public Intent as(Kind other) {
        return new Intent(
                other, goal, supplied, client, onHosts, tlsFolder, canary, allowDowntime, companions, stop, loosens);
    }

    public Intent with(Companions others) {
        return new Intent(
                kind, goal, supplied, client, onHosts, tlsFolder, canary, allowDowntime, others, stop, loosens);
    }

    public Intent with(Stop other) {
        return new Intent(
                kind, goal, supplied, client, onHosts, tlsFolder, canary, allowDowntime, companions, other, loosens);
    }

    public Intent supplying(Map<String, Map<Side, Credentials>> others) {
        return new Intent(
                kind, goal, others, client, onHosts, tlsFolder, canary, allowDowntime, companions, stop, loosens);
    }

    public Intent loosening() {
        return new Intent(
                kind, goal, supplied, client, onHosts, tlsFolder, canary, allowDowntime, companions, stop, true);
    }
}
