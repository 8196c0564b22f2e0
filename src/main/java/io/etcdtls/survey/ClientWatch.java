package io.etcdtls.survey;

import io.etcdtls.cluster.Side;
import io.etcdtls.cluster.Url;
import io.etcdtls.deployment.HealthProbe;
import io.etcdtls.host.Host;
import io.etcdtls.host.Output;
import io.etcdtls.host.Parallel;
import io.etcdtls.host.Script;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Watches every member's client port at once. It restarts nothing, and keeps no payload. */
public final class ClientWatch {
    /** Beyond this, a firewall may well drop the idle SSH connection. */
    public static final Duration LONGEST = Duration.ofHours(1);

    private ClientWatch() {}

    /** With a time of zero it reads only the connections that are open. */
    public static ClientList of(List<LiveMember> members, Duration time) {
        // Our own connections are no clients, and none is made until the watch ends.
        members.forEach(LiveMember::disconnect);
        long seconds = (Math.min(time.toMillis(), LONGEST.toMillis()) + 999) / 1000;
        String ports = members.stream()
                .flatMap(member -> Stream.concat(
                        listeners(member).stream(), member.runtime().settings().urls(Side.CLIENT.advertise()).stream()))
                .map(url -> String.format(Locale.ROOT, "%04X", url.port()))
                .distinct()
                .collect(Collectors.joining("|"));
        List<LiveMember> listening = members.stream()
                .filter(member -> member.runtime().process().isPresent()
                        && !listeners(member).isEmpty())
                .toList();
        List<PortTraffic> traffic = Parallel.map(listening, member -> watch(member, seconds, ports));
        Map<PortTraffic.Dial, ClientList.LocalProcess> diallers = new HashMap<>();
        traffic.forEach(host -> diallers.putAll(host.diallers()));
        return new ClientList(
                traffic.stream()
                        .flatMap(host -> host.clients(diallers).stream())
                        .toList(),
                traffic.stream().flatMap(host -> host.gap().stream()).toList(),
                Duration.ofSeconds(seconds));
    }

    private static List<Url> listeners(LiveMember member) {
        return member.runtime().settings().allListeners(Side.CLIENT).stream()
                .filter(Url::network)
                .toList();
    }

    private static PortTraffic watch(LiveMember member, long seconds, String everyPort) {
        int pid = member.runtime().process().orElseThrow().pid();
        List<Integer> ports =
                listeners(member).stream().map(Url::port).distinct().toList();
        Script script = Script.resource(
                ClientWatch.class,
                "clients.sh",
                pid,
                seconds,
                everyPort,
                SchemeFilter.tls(ports),
                SchemeFilter.plaintext(ports));
        List<Url> probed =
                member.deployment().probes().stream().map(HealthProbe::url).toList();
        try {
            Output output = member.host().run(script, Host.SCRIPT_DEADLINE.plusSeconds(seconds));
            return new PortTraffic(member.name(), pid, listeners(member), probed, output);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
