package io.etcdtls.deployment;

import io.etcdtls.cluster.HostFile;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.regex.Pattern;

/** What the entry script of Bitnami's image does to a command and its variables before etcd gets them. */
final class BitnamiScript {
    static final String ENTRYPOINT = "/opt/bitnami/scripts/etcd/entrypoint.sh";
    static final String RUN = "/opt/bitnami/scripts/etcd/run.sh";
    static final String USER = "1001";

    private static final String DATA = "/bitnami/etcd/data";
    private static final String CONFIG = "/opt/bitnami/etcd/conf/etcd.yaml";
    private static final Map<String, String> DEFAULTS = Map.of(
            "ETCD_LOG_LEVEL", "info",
            "ETCD_LISTEN_CLIENT_URLS", "http://0.0.0.0:2379",
            "ETCD_ADVERTISE_CLIENT_URLS", "http://127.0.0.1:2379",
            "ETCD_AUTO_TLS", "false",
            "ETCD_PEER_AUTO_TLS", "false",
            "ETCD_CLIENT_CERT_AUTH", "false");
    private static final Pattern OWN_VARIABLE =
            Pattern.compile("ETCD_((BASE|VOLUME|BIN|(DEFAULT_)?CONF|TMP|(INIT_)?SNAPSHOTS)_DIR"
                    + "|(CONF|NEW_MEMBERS_ENV|PID|ROOT_PASSWORD)_FILE|SNAPSHOT_HISTORY_LIMIT|INIT_SNAPSHOT_FILENAME|DAEMON_(USER|GROUP)"
                    + "|ROOT_PASSWORD|CLUSTER_DOMAIN|START_FROM_SNAPSHOT|DISASTER_RECOVERY|ON_K8S|EXTRA_AUTH_FLAGS|ACTIVE_ENDPOINTS"
                    + "|DISABLE_(STORE_MEMBER_ID|PRESTOP)|CFG_.*)");

    private BitnamiScript() {}

    /** These reach etcd, which ignores them. Each release of the script has its own set, so none counts as a setting. */
    static boolean owns(String variable) {
        return OWN_VARIABLE.matcher(variable).matches();
    }

    /** @param file finds a path as the container would */
    static StartCommand start(
            List<SourceText> words, Map<String, SourceText> given, SourceText image, Function<String, HostFile> file) {
        SourceText origin = new SourceText("", "the entry script of " + image.text());
        Map<String, SourceText> variables = new HashMap<>(given);
        DEFAULTS.forEach((name, value) -> variables.merge(
                name, origin.with(value), (theirs, usual) -> theirs.text().isEmpty() ? usual : theirs));
        variables.put("ETCD_DATA_DIR", origin.with(DATA));
        List<SourceText> command = new ArrayList<>(
                words.stream().dropWhile(word -> word.text().equals(ENTRYPOINT)).toList());
        if (command.isEmpty() || !command.get(0).text().equals(RUN)) {
            return new StartCommand(command, variables);
        }
        // From these it writes a config file inside the container, which then silences all else.
        if (given.keySet().stream().anyMatch(name -> name.startsWith("ETCD_CFG_"))) {
            return new StartCommand(List.of(), Map.of());
        }
        // It decides this at each start, by the health of the cluster.
        variables.put("ETCD_INITIAL_CLUSTER_STATE", origin.with(SourceText.UNKNOWN));
        // A member that the script has added to a cluster keeps what "member add" printed, and that wins.
        HostFile joined = file.apply(DATA + "/new_member_envs");
        EnvironmentFile.systemd(
                        joined.realPath(), joined.content().text().replaceAll("(?m)^export ", ""), problem -> {})
                .forEach(line -> variables.put(line.name(), line.value()));
        command.set(0, origin.with("etcd"));
        if (file.apply(CONFIG).isFile()) {
            command.add(1, origin.with("--config-file=" + CONFIG));
            DEFAULTS.keySet().forEach(name -> variables.remove(name, origin.with(DEFAULTS.getOrDefault(name, ""))));
            List.of("ETCD_DATA_DIR", "ETCD_INITIAL_CLUSTER_STATE").forEach(variables::remove);
        }
        return new StartCommand(command, variables);
    }
}
