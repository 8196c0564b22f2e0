package io.etcdtls.survey;

import io.etcdtls.cluster.Side;
import io.etcdtls.deployment.Settings;
import java.util.List;

/** The certificates that etcd makes for itself under auto-tls and peer-auto-tls. */
public final class AutoTls {
    private AutoTls() {}

    public static String setting(Side side) {
        return side.setting("auto-tls");
    }

    /** Whether the setting has effect, which it has not beside a pair. etcd then ignores that side's CA file. */
    public static boolean applies(Settings settings, Side side) {
        return settings.enabled(setting(side)) && !settings.has(side.certFile()) && !settings.has(side.keyFile());
    }

    /** Where etcd keeps its peer certificate and then the key, as it sees them. Empty without peer-auto-tls. */
    public static List<String> peerFiles(Settings settings) {
        String folder = settings.dataFolder().replaceFirst("/+$", "") + "/fixtures/peer/";
        return applies(settings, Side.PEER) ? List.of(folder + "cert.pem", folder + "key.pem") : List.of();
    }
}
