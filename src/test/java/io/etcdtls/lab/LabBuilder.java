package io.etcdtls.lab;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.BiConsumer;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** Describes a lab. The default is three members in Debian's layout, on etcd 3.5 or ETCDTLS_LAB_ETCD. */
public final class LabBuilder {
    /** Changes the files of host n before it boots. */
    public interface Customizer {
        void customize(int n, Path root) throws IOException;
    }

    private int members = 3;
    private List<String> versions = List.of(Cache.DEFAULT_ETCD);
    private List<Layout> layouts = List.of(Layout.DEBIAN);
    private final List<Customizer> customizers = new ArrayList<>();
    private BiConsumer<Integer, Map<String, String>> changes = (n, settings) -> {};

    LabBuilder() {}

    public LabBuilder members(int count) {
        members = count;
        return this;
    }

    /** Versions such as "3.5", handed to the members in turn. */
    public LabBuilder etcd(String... cycled) {
        versions = List.of(cycled);
        return this;
    }

    /** Layouts, handed to the members in turn. */
    public LabBuilder layout(Layout... cycled) {
        layouts = List.of(cycled);
        return this;
    }

    public LabBuilder customize(Customizer customizer) {
        customizers.add(customizer);
        return this;
    }

    /** Changes the settings of member n, which are keyed by flag name without the dashes in front. */
    public LabBuilder settings(BiConsumer<Integer, Map<String, String>> change) {
        changes = changes.andThen(change);
        return this;
    }

    /** Returns once every member is healthy and every sshd listens. */
    public Lab start() {
        versions.forEach(Cache::require);
        if (layouts.contains(Layout.KUBEADM) || layouts.contains(Layout.STATIC_POD)) {
            Cache.requireKubernetes();
        }
        if (layouts.contains(Layout.KUBEADM) && Set.copyOf(layouts).size() > 1) {
            throw new IllegalArgumentException("KUBEADM starts on TLS, and the other layouts on plain HTTP");
        }
        Operator operator = new Operator(members);
        List<Host> hosts = IntStream.rangeClosed(1, members)
                .mapToObj(n -> new Host(n, turn(versions, n), turn(layouts, n), operator.state()))
                .toList();
        Lab lab = new Lab(operator, hosts);
        boolean started = false;
        try {
            for (int n = 1; n <= members; n++) {
                create(n, hosts.get(n - 1));
            }
            hosts.forEach(Host::boot);
            startContainers(
                    lab,
                    hosts.stream()
                            .filter(host -> host.layout().engine().isPresent())
                            .toList());
            lab.awaitHealthy();
            started = true;
            return lab;
        } finally {
            if (!started) {
                lab.close();
            }
        }
    }

    private void startContainers(Lab lab, List<Host> hosts) {
        Host.together(hosts, Host::startEngine);
        if (layouts.contains(Layout.KUBEADM)) {
            Kubeadm.initialize(hosts);
            lab.useKubeadmClient(Kubeadm.linkClient(hosts.get(0)));
        }
        Host.together(hosts, host -> host.run(host.scripts().start()).expect(0));
    }

    private void create(int n, Host host) {
        host.create(settingsOf(n));
        for (Customizer customizer : customizers) {
            try {
                customizer.customize(n, host.root());
            } catch (IOException e) {
                throw new UncheckedIOException(e);
            }
        }
    }

    private Map<String, String> settingsOf(int n) {
        String client = "http://" + Host.address(n) + ":2379";
        Map<String, String> settings = new LinkedHashMap<>();
        settings.put("name", "m" + n);
        settings.put("data-dir", "/var/lib/etcd/data");
        settings.put("listen-peer-urls", peerUrl(n));
        settings.put("listen-client-urls", client + ",http://127.0.0.1:2379");
        settings.put("initial-advertise-peer-urls", peerUrl(n));
        settings.put("advertise-client-urls", client);
        settings.put(
                "initial-cluster",
                IntStream.rangeClosed(1, members)
                        .mapToObj(member -> "m" + member + "=" + peerUrl(member))
                        .collect(Collectors.joining(",")));
        settings.put("initial-cluster-state", "new");
        turn(layouts, n).adjust(settings, turn(versions, n));
        changes.accept(n, settings);
        return settings;
    }

    private static String peerUrl(int n) {
        return "http://" + Host.address(n) + ":2380";
    }

    private static <T> T turn(List<T> cycle, int n) {
        return cycle.get((n - 1) % cycle.size());
    }
}
