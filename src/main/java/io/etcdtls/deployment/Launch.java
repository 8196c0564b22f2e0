package io.etcdtls.deployment;

import io.etcdtls.cluster.Url;
import io.etcdtls.host.HostFiles;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * What etcd would get if it were started now, going by the host's files.
 *
 * @param invocation empty when the files do not lead to etcd
 * @param container what etcd runs inside, or empty when it runs on the host itself
 * @param mounts container path to host path
 */
public record Launch(
        Starter starter,
        Optional<Invocation> invocation,
        Settings settings,
        List<Note> notes,
        String user,
        String container,
        String image,
        boolean snap,
        Map<String, String> mounts,
        List<Probe> probes) {

    /** A health check of a static pod. An HTTP probe cannot show a certificate. */
    public record Probe(String name, Url url, boolean canShowCertificate, String where) {}

    public static Launch unknown(Starter starter, List<Note> notes) {
        return new Launch(starter, Optional.empty(), Settings.NONE, notes, "", "", "", false, Map.of(), List.of());
    }

    static Launch of(
            Starter starter,
            Optional<Invocation> invocation,
            Trail trail,
            HostFiles files,
            String user,
            List<Probe> probes) {
        Settings settings = invocation
                .map(call -> SettingsReader.read(
                        call, path -> files.get(Trail.hostPath(trail.mounts, path)), trail.notes::add))
                .orElse(Settings.NONE);
        return new Launch(
                starter,
                invocation,
                settings,
                trail.notes.stream().distinct().toList(),
                user,
                trail.container,
                trail.image,
                trail.snap || starter.name().startsWith("snap."),
                Map.copyOf(trail.mounts),
                probes);
    }

    public String hostPath(String path) {
        return Trail.hostPath(mounts, path);
    }

    /** A snap can read nothing outside its own folder. */
    public String tlsFolder() {
        return snap ? Trail.SNAP_FOLDER + "/etcdtls" : "/etc/etcdtls";
    }
}
