package io.etcdtls.survey;

import io.etcdtls.cluster.Failure;
import io.etcdtls.cluster.Side;
import io.etcdtls.cluster.Url;
import io.etcdtls.etcd.Endpoint;
import io.etcdtls.etcd.GrpcApi;
import io.etcdtls.etcd.Probes;
import io.etcdtls.host.Tunnel;
import io.etcdtls.pki.Pair;
import java.io.IOException;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Optional;

/** Asks a member's ports whether they let a pair in, each on a new connection. No setting can prove that. */
public final class Admissions {
    public enum Verdict {
        LET_IN,
        TURNED_AWAY,
        /** The port did not answer in time, or did not answer a sound pair either. */
        UNKNOWN
    }

    private Admissions() {}

    /** The verdict of each TLS listener of both sides. */
    public static Map<Url, Verdict> of(LiveMember member, Pair pair) {
        Map<Url, Verdict> verdicts = new LinkedHashMap<>();
        for (Side side : Side.values()) {
            for (Url url : member.runtime().settings().allListeners(side)) {
                if (url.secure()) {
                    Endpoint own = member.endpoint(side, url);
                    Verdict verdict = ask(own.showing(Optional.of(pair)), member.deadline());
                    // A port that is down turns everybody away, which says nothing about this pair.
                    boolean down = verdict == Verdict.TURNED_AWAY && !works(own, side, member.deadline());
                    verdicts.put(url, down ? Verdict.UNKNOWN : verdict);
                }
            }
        }
        return verdicts;
    }

    /** A peer port may refuse its own member's pair for coming from loopback, so there it is enough that it shows its own. */
    private static boolean works(Endpoint own, Side side, Duration deadline) {
        try {
            return side == Side.PEER
                    ? !Probes.served(own.host(), own.url(), deadline).isEmpty()
                    : ask(own, deadline) == Verdict.LET_IN;
        } catch (IOException e) {
            return false;
        }
    }

    /** etcd reads its list after the handshake and then hangs up, so only an answer shows that a pair got in. */
    private static Verdict ask(Endpoint endpoint, Duration deadline) {
        try {
            endpoint.get("/version", deadline);
            return Verdict.LET_IN;
        } catch (IOException http) {
            // Beside listen-client-http-urls, the client port speaks gRPC alone.
            try (GrpcApi api = new GrpcApi(endpoint, Optional.empty(), deadline)) {
                api.alarms();
                return Verdict.LET_IN;
            } catch (IOException grpc) {
                if (Failure.reason(grpc).contains("etcdserver:")) {
                    return Verdict.LET_IN;
                }
                return unanswered(http) || unanswered(grpc) ? Verdict.UNKNOWN : Verdict.TURNED_AWAY;
            }
        }
    }

    private static boolean unanswered(IOException failure) {
        return failure instanceof Tunnel.Unavailable || Probes.showsDown(failure);
    }
}
