package io.etcdtls.rollout;

import io.etcdtls.cluster.Url;
import io.etcdtls.host.Parallel;
import io.etcdtls.host.Script;
import io.etcdtls.machine.Event;
import io.etcdtls.survey.ApiServer;
import io.etcdtls.survey.ApiServers;
import io.etcdtls.survey.LiveMember;
import java.io.IOException;
import java.time.Duration;
import java.util.Optional;

/**
 * Has a kube-apiserver in a pod read its etcd CA file again. Its process is asked to end and the kubelet starts the
 * next, so no manifest is touched and a run that is cut short leaves nothing to repair.
 */
final class ApiServerRestart {
    // The kubelet's own patience with a container that is asked to stop.
    private static final Duration GRACE = Duration.ofSeconds(30);
    // The kubelet holds back a container that has ended before, and kubeadm allows four minutes for a start.
    private static final Duration LIMIT = Duration.ofMinutes(4);
    private static final Duration PAUSE = Duration.ofMillis(500);

    private ApiServerRestart() {}

    /** One that has started since its CA file last changed is only waited for, so this may be repeated. */
    static ClusterDriver.Outcome perform(LiveMember member, Url url) throws IOException {
        Optional<Integer> old = find(member, url).filter(ApiServer::stale).map(ApiServer::pid);
        if (old.isPresent()) {
            member.host().run(Script.of("kill -TERM {}", old.get()));
        }
        long start = System.nanoTime();
        String problem = "";
        for (Duration waited = Duration.ZERO;
                waited.compareTo(LIMIT) < 0;
                waited = Duration.ofNanos(System.nanoTime() - start)) {
            Optional<ApiServer> now = find(member, url);
            boolean lingers = now.isPresent() && now.map(ApiServer::pid).equals(old);
            if (lingers && waited.compareTo(GRACE) > 0) {
                member.host().run(Script.of("kill -KILL {}", now.get().pid()));
            }
            problem = now.isEmpty()
                    ? "it is not running"
                    : lingers ? "it does not end" : now.get().unready();
            if (problem.isEmpty()) {
                return ClusterDriver.Outcome.OK;
            }
            Parallel.sleep(PAUSE);
        }
        return new ClusterDriver.Outcome(Event.Type.FAILED, "kube-apiserver at " + url + " is not back: " + problem);
    }

    private static Optional<ApiServer> find(LiveMember member, Url url) throws IOException {
        return ApiServers.on(member).stream()
                .filter(server -> server.inPod() && server.url().equals(url))
                .findFirst();
    }
}
