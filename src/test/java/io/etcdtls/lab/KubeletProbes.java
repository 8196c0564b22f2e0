package io.etcdtls.lab;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/** Asks a kubelet how its probes of etcd fare, since one that fails takes minutes to kill the pod. */
final class KubeletProbes {
    private static final String GET = "python3 -c 'import sys, urllib.request as web; sys.stdout.buffer.write("
            + "web.urlopen(\"http://127.0.0.1:10455/%s\", timeout=10).read())'";

    private final Host host;
    private final Map<String, Long> firstCounts = new HashMap<>();

    KubeletProbes(Host host) {
        this.host = host;
    }

    /** Empty once the pod is ready and has passed a liveness probe since this was first asked. */
    Optional<String> fault() {
        String answer = get("pods");
        List<JsonNode> pods = new ArrayList<>();
        Io.unchecked(() -> new ObjectMapper().readTree(answer)).path("items").forEach(pods::add);
        pods.removeIf(pod -> !pod.at("/spec/containers/0/name").asText().equals("etcd"));
        if (pods.size() != 1) {
            return Optional.of(host.name() + " has " + pods.size() + " etcd pods");
        }
        String uid = pods.get(0).at("/metadata/uid").asText();
        long passed = livenessPasses(uid);
        // The count starts again when a pod is made anew, even under the same UID.
        long atFirst = firstCounts.merge(uid, passed, Math::min);
        if (!pods.get(0).at("/status/containerStatuses/0/ready").asBoolean()) {
            return Optional.of(host.name() + "'s etcd pod is not ready");
        }
        return passed > atFirst ? Optional.empty() : Optional.of(host.name() + "'s etcd pod passes no liveness probe");
    }

    private long livenessPasses(String uid) {
        return get("metrics/probes")
                .lines()
                .filter(line -> line.startsWith("prober_probe_total{")
                        && Stream.of(uid, "\"Liveness\"", "\"successful\"").allMatch(line::contains))
                .mapToLong(line -> Long.parseLong(line.substring(line.lastIndexOf(' ') + 1)))
                .sum();
    }

    private String get(String path) {
        return host.run(GET.formatted(path)).out();
    }
}
