package io.etcdtls.rollout;

import io.etcdtls.cluster.Feature;
import io.etcdtls.cluster.Side;
import io.etcdtls.cluster.Url;
import io.etcdtls.etcd.Endpoint;
import io.etcdtls.etcd.Probes;
import io.etcdtls.host.Output;
import io.etcdtls.host.Parallel;
import io.etcdtls.host.Script;
import io.etcdtls.launch.EtcdProcess;
import io.etcdtls.migration.Action;
import io.etcdtls.migration.Limits;
import io.etcdtls.plan.Step;
import io.etcdtls.survey.LiveMember;
import io.etcdtls.survey.Presence;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Optional;

/**
 * Some releases race when one port serves both schemes: now and then a start hands plaintext gRPC to the TLS server,
 * and it stays that way for the life of the process. Starting again is the only cure, so the restart is repeated.
 */
final class SharedPortRace {
    private static final int MAX_STARTS = 6;
    private static final Duration READY = Duration.ofSeconds(10);

    private SharedPortRace() {}

    static Output apply(HostStore store, Step step, Action.Apply apply, Limits limits) throws IOException {
        LiveMember member = store.member();
        boolean exposed = apply.restart()
                && step.guard() != Step.Guard.NONE
                && member.version()
                        .filter(version -> version.has(Feature.RACES_ON_A_SHARED_PORT))
                        .isPresent();
        for (int start = 1; ; start++) {
            Optional<String> before = member.presence().process().map(EtcdProcess::identity);
            Output output = Applier.apply(store, step, apply, limits);
            if (!exposed || !output.ok() || start == MAX_STARTS || !lost(member, before)) {
                return output;
            }
        }
    }

    /** A member that does not come up at all is left to the gate. */
    private static boolean lost(LiveMember member, Optional<String> before) throws IOException {
        for (long end = System.nanoTime() + READY.toNanos();
                System.nanoTime() < end;
                Parallel.sleep(Duration.ofMillis(50))) {
            Presence presence = member.look(List.of(), Script.of(":")).presence();
            if (presence.process().isEmpty()
                    || presence.process().map(EtcdProcess::identity).equals(before)) {
                continue;
            }
            List<Url> listeners = presence.settings().listeners(Side.CLIENT);
            List<Endpoint> shared = listeners.stream()
                    .filter(url -> url.plain() && listeners.contains(url.https()))
                    .map(url -> member.endpoint(Side.CLIENT, url))
                    .toList();
            if (shared.stream().allMatch(endpoint -> answersHttp(endpoint, member.deadline()))) {
                return Parallel.map(shared, endpoint -> Probes.speaksHttp2(endpoint, Duration.ofSeconds(2)))
                        .contains(false);
            }
        }
        return false;
    }

    private static boolean answersHttp(Endpoint endpoint, Duration deadline) {
        try {
            return Probes.version(endpoint, deadline).isPresent();
        } catch (IOException e) {
            return false;
        }
    }
}
