package io.etcdtls.clients;

import io.etcdtls.host.Script;
import io.etcdtls.planfile.PlannedApplication;
import io.etcdtls.survey.ClientSetup;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;

/** Moves Patroni to TLS, whichever of its keys or variables name the endpoints. */
final class PatroniHelp extends ClientHelp {
    PatroniHelp(ClientSetup setup, TlsEndpoints cluster, PlannedApplication entry) {
        super(setup, cluster, entry);
    }

    @Override
    void edit() {
        // Of two sections, Patroni takes "etcd". With none that could be read, the members' newest API is the likelier.
        boolean variables = setup.values().keySet().stream().anyMatch(key -> key.startsWith("PATRONI_"));
        boolean v2 = setup.values().isEmpty()
                ? cluster.onlyV2()
                : setup.values().keySet().stream().anyMatch(key -> key.matches("etcd\\..*|PATRONI_ETCD_.*"));
        String section = v2 ? "etcd" : "etcd3";
        UnaryOperator<String> key =
                word -> variables ? ("PATRONI_" + section + "_" + word).toUpperCase(Locale.ROOT) : section + "." + word;
        Predicate<String> has = word -> setup.values().containsKey(key.apply(word));
        // Patroni takes proxy, else srv under any of its names, else hosts, else url, else host. It falls back on the
        // last three when the records do not resolve, so those move to TLS too.
        Optional<String> srv = Stream.of("srv_domain", "discovery_srv", "srv")
                .filter(has)
                .findFirst()
                .filter(word -> !has.test("proxy"));
        Optional<String> named =
                Stream.of("proxy", "hosts", "url", "host").filter(has).findFirst();
        String source = named.orElse("hosts");
        String endpoints = setup.value(key.apply(source));
        // A URL gives the protocol and the login, also beside hosts.
        Optional<String> urlKey =
                Stream.of("proxy", "url").filter(has).findFirst().map(key);
        boolean url = urlKey.isPresent();
        secure = urlKey.map(found -> setup.value(found).startsWith("https://"))
                .orElse(setup.value(key.apply("protocol")).equals("https"));
        if (srv.isPresent()) {
            String suffix = setup.value(key.apply("srv_suffix"));
            notes.add("It looks up " + key.apply(srv.get())
                    + " before any other endpoint, and the record's name decides its protocol."
                    + " Once it has the files, publish the members' TLS ports as _etcd-client-ssl"
                    + (suffix.isEmpty() ? "" : "-" + suffix) + "._tcp." + setup.value(key.apply(srv.get())) + ".");
        }
        if (srv.isEmpty() || named.isPresent()) {
            endpoints(key.apply(source), cluster.all().replace("https://", ""));
        }
        urlKey.filter(found -> !found.equals(key.apply(source))).ifPresent(found -> endpoints(found, ""));
        if (!url) {
            set(key.apply("protocol"), "https");
            String port = setup.value(key.apply("port"));
            int plain = port.matches("\\d{1,5}") ? Integer.parseInt(port) : 2379;
            if (cluster.port(plain) != plain
                    && !endpoints.isEmpty()
                    && (!port.isEmpty() || !endpoints.matches(".*:\\d+"))) {
                set(key.apply("port"), String.valueOf(cluster.port(plain)));
            }
        }
        files(key.apply("cacert"), key.apply("cert"), key.apply("key"));
        // With a URL, Patroni takes its login from there and ignores these keys.
        if (!url) {
            login(key.apply("username"), key.apply("password"));
        }
        if (cluster.advertisePlaintext()
                && !source.equals("proxy")
                && !setup.value(key.apply("use_proxies")).matches("(?i)true|yes|on|1")) {
            set(key.apply("use_proxies"), "true");
            notes.add(
                    "Without use_proxies it follows the advertised URLs back to http. With it, it uses only the endpoints that it is given"
                            + (srv.isPresent() || endpoints.isEmpty() || endpoints.contains(",")
                                    ? "."
                                    : ", so list every member under hosts."));
        }
        if (setup.start() != ClientSetup.Start.HOST) {
            notes.add(
                    "PostgreSQL ends with its container, paused or not. Switch over before you restart the primary's.");
        }
    }

    /** Patroni reads these settings only at start, and stops PostgreSQL with itself unless it is paused. */
    @Override
    List<String> order(String command) {
        String config = setup.place().matches(".*\\.ya?ml") ? Script.word(setup.place()) : "CONFIG";
        return List.of(
                "Pause Patroni, so that its restart leaves PostgreSQL running:\n  patronictl -c " + config
                        + " pause --wait",
                "On each replica, save the change and restart Patroni" + command,
                "Do the same on the primary. It must be back within its ttl.",
                "Resume:\n  patronictl -c " + config + " resume --wait");
    }
}
