package io.etcdtls.deployment.pod;

import io.etcdtls.cluster.Feature;
import io.etcdtls.cluster.Side;
import io.etcdtls.cluster.Url;
import io.etcdtls.cluster.Version;
import io.etcdtls.deployment.HealthProbe;
import io.etcdtls.deployment.NotInControl;
import io.etcdtls.deployment.Settings;
import io.etcdtls.deployment.SourceText;
import io.etcdtls.deployment.Yaml;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * Takes the probes that new settings would fail to a plaintext metrics port. The kubelet has no client certificate, and
 * kills etcd only after minutes of failed probes, long after a step has passed its gate.
 */
record ProbeMove(StaticPod member, Settings wanted) {
    private static final String METRICS = "listen-metrics-urls";
    // Like gRPC's health check, it passes without quorum, when a restart would help nobody.
    private static final String ALIVE = "/health?serializable=true&exclude=NOSPACE";
    private static final Pattern DIALS_NOTHING = Pattern.compile(
            "((\\S*/)?(ba)?sh -\\w*c )?(\\S*/)?(true|test|cat|ls|pgrep|pidof|kill|etcd --version)( [^;&|`$]*)?");

    /** The metrics port that has to be opened, if any. */
    Map<String, String> settings() throws NotInControl {
        if (failing(member.pod()).isEmpty() || listener().isPresent()) {
            return Map.of();
        }
        if (member.version()
                        .filter(version -> !version.has(Feature.METRICS_LISTENER))
                        .isPresent()
                || wanted.value(METRICS).contains(SourceText.UNKNOWN)) {
            throw refusal(failing(member.pod()).get(0), "would fail, and there can be no metrics port to move it to");
        }
        Set<Integer> taken = new HashSet<>(member.kubelet().busyPorts());
        taken.addAll(ports());
        int port = IntStream.iterate(
                        wanted.listeners(Side.PEER).stream()
                                        .mapToInt(Url::port)
                                        .max()
                                        .orElse(0)
                                + 1,
                        next -> next + 1)
                .filter(next -> next > 1024 && !taken.contains(next))
                .findFirst()
                .orElseThrow();
        // The kubelet dials from the host, where a pod's own loopback cannot be reached.
        Url url = new Url("http", member.pod().hostNetwork() ? "127.0.0.1" : "0.0.0.0", port);
        return Map.of(METRICS, (wanted.has(METRICS) ? wanted.value(METRICS) + "," : "") + url);
    }

    void apply(ManifestText manifest) throws Yaml.Malformed, NotInControl {
        for (PodProbe probe : PodProbe.of(manifest.pod(), member.manifest())) {
            for (HealthProbe target : probe.targets()) {
                String host = following(probe, target).url().host();
                if (!host.equals(target.url().host())) {
                    manifest.set(manifest.pod().path(probe.name(), probe.action(), "host"), Yaml.quote(host));
                }
            }
        }
        for (PodProbe planned : failing(manifest.pod())) {
            // Probes that share an anchor move together.
            for (PodProbe probe : failing(manifest.pod())) {
                if (probe.name().equals(planned.name())) {
                    move(manifest, probe, listener().orElseThrow(() -> refusal(probe, "would fail")));
                }
            }
        }
        for (PodProbe left : failing(manifest.pod())) {
            throw refusal(left, "would fail, and cannot be moved");
        }
    }

    private void move(ManifestText manifest, PodProbe probe, Url listener) throws Yaml.Malformed {
        Pod pod = manifest.pod();
        String host = Yaml.quote(listener.local().host());
        String port = String.valueOf(listener.port());
        String path = probe.node().at("path").text();
        if (!probe.action().equals("httpGet")
                || (!pod.hostNetwork() && !probe.node().at("host").text().isEmpty())) {
            String asked = Yaml.quote(probe.action().equals("exec") ? "/health?exclude=NOSPACE" : ALIVE);
            manifest.replaceField(
                    pod.path(probe.name(), probe.action()),
                    "httpGet",
                    pod.hostNetwork()
                            ? manifest.mapping("host", host, "path", asked, "port", port)
                            : manifest.mapping("path", asked, "port", port));
            return;
        }
        manifest.set(pod.path(probe.name(), "httpGet", "port"), port);
        if (pod.hostNetwork()
                && !probe.node().at("host").text().equals(listener.local().host())) {
            manifest.set(pod.path(probe.name(), "httpGet", "host"), host);
        }
        if (probe.node().at("scheme").text().equalsIgnoreCase("https")) {
            manifest.set(pod.path(probe.name(), "httpGet", "scheme"), Yaml.quote("HTTP"));
        }
        // The metrics port serves no other paths.
        if (!path.matches("/?(health|metrics|livez|readyz)([/?].*)?")) {
            manifest.set(pod.path(probe.name(), "httpGet", "path"), Yaml.quote(ALIVE));
        }
    }

    private List<PodProbe> failing(Pod pod) throws NotInControl {
        Version version = member.version().orElse(new Version(3, 5, 0));
        Settings present = member.settings();
        boolean otherCertificates = Stream.of(Side.CLIENT.certFile(), wanted.caKey(Side.CLIENT))
                .anyMatch(key -> !present.value(key).equals(wanted.value(key)));
        boolean narrows = !wanted.listeners(Side.CLIENT).containsAll(present.listeners(Side.CLIENT))
                || (otherCertificates && present.listeners(Side.CLIENT).stream().anyMatch(Url::secure));
        List<PodProbe> failing = new ArrayList<>();
        for (PodProbe probe : PodProbe.of(pod, member.manifest())) {
            boolean command = probe.action().equals("exec");
            if (command
                    && narrows
                    && probe.targets().isEmpty()
                    && !DIALS_NOTHING.matcher(probe.command()).matches()) {
                throw refusal(
                        probe, "runs a command that does not show where it connects, so it may fail after the change");
            }
            // A command has a CA and a pair of its own, which we do not replace.
            if (probe.targets().stream()
                    .map(target -> following(probe, target))
                    .filter(target -> ports().contains(target.url().port()))
                    .anyMatch(target -> !target.outcome(wanted, version).passes()
                            || (command && target.url().secure() && otherCertificates))) {
                failing.add(probe);
            }
        }
        return failing;
    }

    /** A probe that names a listener's address follows that listener to another. A command is not ours to edit. */
    private HealthProbe following(PodProbe probe, HealthProbe target) {
        Url url = target.url();
        Set<String> before = hostsOn(member.settings(), url.port());
        Set<String> after = hostsOn(wanted, url.port());
        if (probe.action().equals("exec") || !before.contains(url.host()) || after.contains(url.host())) {
            return target;
        }
        return after.stream()
                .filter(host -> !before.contains(host))
                .findFirst()
                .map(host -> new HealthProbe(
                        target.name(),
                        new Url(url.scheme(), host, url.port()),
                        target.protocol(),
                        target.canShowCertificate(),
                        target.where()))
                .orElse(target);
    }

    private static Set<String> hostsOn(Settings settings, int port) {
        return settings.all().keySet().stream()
                .filter(key -> key.matches("listen-.*-urls"))
                .flatMap(key -> settings.urls(key).stream())
                .filter(url -> url.port() == port && !url.wildcard() && !url.loopback())
                .map(Url::host)
                .collect(Collectors.toCollection(TreeSet::new));
    }

    private Optional<Url> listener() {
        return wanted.urls(METRICS).stream()
                .filter(url -> url.plain() && (member.pod().hostNetwork() || !url.loopback()))
                .findFirst();
    }

    private Set<Integer> ports() {
        return Stream.of(member.settings(), wanted)
                .flatMap(settings -> settings.all().keySet().stream()
                        .filter(key -> key.matches("listen-.*-urls"))
                        .flatMap(key ->
                                Stream.concat(settings.urls(key).stream(), settings.listeners(Side.CLIENT).stream())))
                .map(Url::port)
                .collect(Collectors.toSet());
    }

    private NotInControl refusal(PodProbe probe, String reason) {
        return new NotInControl(
                "the " + probe.name() + " at " + member.manifest() + ":"
                        + probe.node().line() + " " + reason,
                "Make it a tcpSocket probe of the client port, or an httpGet probe of an http address in " + METRICS
                        + ".");
    }
}
