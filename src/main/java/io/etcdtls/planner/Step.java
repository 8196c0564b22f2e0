package io.etcdtls.planner;

import io.etcdtls.cluster.Feature;
import io.etcdtls.cluster.Side;
import io.etcdtls.cluster.Url;
import io.etcdtls.deployment.OwnFile;
import io.etcdtls.deployment.Settings;
import io.etcdtls.survey.Node;
import io.etcdtls.tls.Caller;
import io.etcdtls.tls.Impact;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.IntStream;

/**
 * One member's move from one state to another. Its undo is the same move backwards.
 *
 * @param stage steps of one stage may be undone in any order
 * @param gateway whether the JSON gateway must answer afterwards
 * @param serves the fingerprint of the leaf that a side must show afterwards
 * @param apiServer the kube-apiserver on the member's host that has to read its CA file again, and all that the step does
 */
public record Step(
        String member,
        String title,
        int stage,
        Guard guard,
        boolean restart,
        boolean handOver,
        Canary canary,
        boolean gateway,
        MemberState before,
        MemberState after,
        Map<Side, String> serves,
        Optional<Url> apiServer) {
    public enum Guard {
        /** The whole gate, before and after. */
        FULL,
        /** In a rescue with quorum: wait for the member, and go on if it needs its peers repaired first. */
        PATIENT,
        /** In a rescue without quorum: nothing can be gated until every member is back. */
        NONE
    }

    /** Which rejected clients fail the step. */
    public enum Canary {
        NONE,
        PLAINTEXT,
        /** Those whose TLS handshake fails, for whatever reason. Stored runs have this name. */
        OLD_CA,
        /** Those of both kinds. */
        ANY;

        /** None where this member's log would not show the clients that it turns away. */
        static Canary of(Node node, Impact impact) {
            // The gRPC port beside listen-client-http-urls logs nothing. For a TLS setting the look then decides alone.
            boolean unlogged = node.settings().has(Settings.HTTP_LISTENERS)
                    && impact.lost().stream()
                            .allMatch(caller -> caller.lostToPolicy() || caller.kind() == Caller.Kind.SCRAPER);
            return node.has(Feature.LOGS_REJECTED_CLIENTS) && !unlogged ? of(impact) : NONE;
        }

        /** A client that is turned away at a TLS port shows in the log. One whose port is gone does not. */
        public static Canary of(Impact impact) {
            boolean handshakes = impact.lost().stream().anyMatch(Caller::rejected);
            if (impact.loses(Caller.Kind.PLAINTEXT)) {
                return handshakes ? ANY : PLAINTEXT;
            }
            return handshakes ? OLD_CA : NONE;
        }
    }

    /** Its undo as a step of its own, to be shown. An undo has no canary. */
    public Step backwards() {
        return new Step(
                member,
                "undo " + title,
                stage,
                guard,
                restart,
                handOver,
                Canary.NONE,
                false,
                /* before= */ after,
                /* after= */ before,
                Map.of(),
                apiServer);
    }

    public MemberState target(boolean forward) {
        return forward ? after : before;
    }

    /**
     * The places in its states' file lists, in the order to change them. Backwards, files go before their folders. A
     * drop-in names other files, so whichever way the step goes, it comes last and goes first.
     */
    public List<Integer> fileOrder(boolean forward) {
        List<FileState> target = target(forward).files();
        List<FileState> other = target(!forward).files();
        return IntStream.range(0, target.size())
                .mapToObj(place -> forward ? place : target.size() - 1 - place)
                .sorted(Comparator.comparingInt(
                        place -> !target.get(place).path().endsWith("etcdtls.conf")
                                ? 0
                                : Boolean.compare(
                                        target.get(place).holdsFile(),
                                        other.get(place).holdsFile())))
                .toList();
    }

    /** Whether it takes our drop-in away from under a process that goes on running, as a handover does. */
    public boolean uncoversOperatorFiles() {
        return !restart
                && IntStream.range(0, before.files().size())
                        .anyMatch(place ->
                                OwnFile.isOurs(before.files().get(place).path())
                                        && before.files().get(place).holdsFile()
                                        && !after.files().get(place).holdsFile());
    }

    public boolean movesUrls() {
        return !Url.same(before.peerUrls(), after.peerUrls());
    }
}
