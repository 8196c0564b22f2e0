package io.etcdtls.rollout;

import io.etcdtls.cluster.Feature;
import io.etcdtls.cluster.Side;
import io.etcdtls.cluster.Url;
import io.etcdtls.deployment.EtcdProcess;
import io.etcdtls.etcd.Endpoint;
import io.etcdtls.etcd.Probes;
import io.etcdtls.host.Output;
import io.etcdtls.host.Parallel;
import io.etcdtls.host.Script;
import io.etcdtls.journal.HostRecordFormat;
import io.etcdtls.journal.RunFormat;
import io.etcdtls.machine.Event;
import io.etcdtls.machine.Run;
import io.etcdtls.planner.Step;
import io.etcdtls.survey.LiveMember;
import io.etcdtls.survey.MemberLog;
import io.etcdtls.survey.MemberRuntime;
import java.io.IOException;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * Some releases race when one port serves both schemes: a start may hand plaintext gRPC to the TLS server, more often
 * on a busy host, and it stays that way for the life of the process. Rarely the same race ends the process. Starting
 * again is the only cure.
 */
final class SharedPortRace {

    private static final int MAX_STARTS = 25;
    private static final Duration READY = Duration.ofSeconds(10);

    private static final String CRASH = "Server.RegisterService after Server.Serve";

    private final Map<String, Integer> lostStarts = new HashMap<>();

    /** Judges a restart that has just been made. One that lost the race is noted on the host, so the next restart goes through the gate. */
    ClusterDriver.Outcome judge(HostStore store, Run run, Step step, Optional<String> processBefore, Output restart)
            throws IOException {
        LiveMember member = store.member();
        boolean exposed = step.guard() != Step.Guard.NONE
                && member.version()
                        .filter(version -> version.has(Feature.RACES_ON_A_SHARED_PORT))
                        .isPresent();
        if (!restart.ok() && !(exposed && crashed(member, restart))) {
            return new ClusterDriver.Outcome(Event.Type.FAILED, restart.complaint());
        }
        if (exposed && lost(member, processBefore)) {
            String identity = member.runtime().process().orElseThrow().identity();
            member.host()
                    .run(store.append(run, RunFormat.processLine(identity, HostRecordFormat.LOST)))
                    .checked();
            return repeat(member, "etcd came up without plaintext gRPC");
        }
        if (exposed && member.runtime().process().isEmpty() && crashed(member, restart)) {
            return repeat(member, "etcd crashed as it opened its client port");
        }
        lostStarts.remove(member.name());
        return ClusterDriver.Outcome.OK;
    }

    private ClusterDriver.Outcome repeat(LiveMember member, String symptom) {
        return lostStarts.merge(member.name(), 1, Integer::sum) < MAX_STARTS
                ? new ClusterDriver.Outcome(Event.Type.REPEAT, symptom + ", a known race in this release")
                : new ClusterDriver.Outcome(
                        Event.Type.FAILED,
                        symptom + " " + MAX_STARTS + " times; upgrade to 3.4.25 or 3.5.8, or close plaintext");
    }

    private static boolean crashed(LiveMember member, Output restart) throws IOException {
        Parallel.sleep(MemberLog.LAG);
        Script read = MemberLog.read(member, member.runtime().settings(), restart.value("position"));
        return MemberLog.lines(member.host().run(read)).stream().anyMatch(line -> line.contains(CRASH));
    }

    /** A member that does not come up at all is left to the gate. */
    private static boolean lost(LiveMember member, Optional<String> before) throws IOException {
        for (long end = System.nanoTime() + READY.toNanos();
                System.nanoTime() < end;
                Parallel.sleep(Duration.ofMillis(100))) {
            MemberRuntime runtime = member.look(List.of(), Script.of(":")).runtime();
            if (runtime.process().isEmpty()
                    || runtime.process().map(EtcdProcess::identity).equals(before)) {
                continue;
            }
            List<Url> listeners = runtime.settings().listeners(Side.CLIENT);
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
