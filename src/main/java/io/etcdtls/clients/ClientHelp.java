package io.etcdtls.clients;

import io.etcdtls.certificates.Applications;
import io.etcdtls.cluster.HostFile;
import io.etcdtls.deployment.Yaml;
import io.etcdtls.host.Script;
import io.etcdtls.pki.Application;
import io.etcdtls.pki.Certificate;
import io.etcdtls.pki.CertificateFolder;
import io.etcdtls.planfile.Plan;
import io.etcdtls.planfile.PlannedApplication;
import io.etcdtls.survey.ClientList;
import io.etcdtls.survey.ClientSetup;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Works out the {@link ClientChange} of each client that we know. A client keeps its own endpoints. */
public final class ClientHelp {
    private final ClientSetup setup;
    private final TlsEndpoints cluster;
    private final PlannedApplication entry;
    private final List<ClientChange.Edit> edits = new ArrayList<>();
    private final List<String> files = new ArrayList<>();
    private final List<String> notes = new ArrayList<>();
    private boolean secure;

    private ClientHelp(ClientSetup setup, TlsEndpoints cluster, PlannedApplication entry) {
        this.setup = setup;
        this.cluster = cluster;
        this.entry = entry;
        switch (setup.program()) {
            case KUBE_APISERVER -> apiServer();
            case PATRONI -> patroni();
            case APISIX -> apisix();
        }
    }

    /** A client that was only silent, and whose settings say TLS, is left out. */
    public static List<ClientChange> of(
            List<ClientSetup> setups, ClientList seen, TlsEndpoints cluster, Optional<Plan> plan) {
        ClientEntries entries = new ClientEntries(setups, plan);
        return entries.setups().stream()
                .map(setup -> new ClientHelp(setup, cluster, entries.of(setup)))
                .filter(help -> !help.edits.isEmpty()
                        || seen.clients().stream()
                                .anyMatch(client -> client.plaintext()
                                        && client.process().equals(Optional.of(help.setup.process()))))
                .map(help -> help.result(plan))
                .distinct()
                .toList();
    }

    /** For a client that may run anywhere, as its own packages install it. */
    public static ClientChange usual(ClientSetup.Program program, TlsEndpoints cluster, Optional<Plan> plan) {
        String owner = switch (program) {
            case KUBE_APISERVER -> "root";
            case PATRONI -> "postgres";
            case APISIX -> "nobody";
        };
        ClientSetup setup = new ClientSetup(
                new ClientList.LocalProcess("", 0, "", ""),
                program,
                ClientSetup.Start.HOST,
                "",
                Map.of(),
                program.label(),
                ClientEntries.ANY_HOST,
                owner,
                owner,
                false);
        return new ClientHelp(setup, cluster, new ClientEntries(List.of(setup), plan).of(setup)).result(plan);
    }

    private boolean wasSeen() {
        return !setup.process().member().isEmpty();
    }

    private void apiServer() {
        String servers = setup.value("--etcd-servers");
        secure = servers.contains("https://") && !servers.contains("http://");
        endpoints("--etcd-servers", cluster.all());
        String overrides = setup.value("--etcd-servers-overrides");
        if (overrides.contains("http://")) {
            endpoints("--etcd-servers-overrides", "");
            notes.add(
                    "The overrides use the same files. If they name another etcd cluster, it must serve TLS under the same CA first.");
        }
        files("--etcd-cafile", "--etcd-certfile", "--etcd-keyfile");
        if (cluster.rbac() && cluster.mutual() && !files.isEmpty()) {
            notes.add("Under RBAC its user is the name of its entry, " + entry.name()
                    + ". Add that user first, with a role for /registry/.");
        }
        boolean mounted = setup.seesPki() && entry.folder().startsWith("/etc/kubernetes/pki/");
        if (setup.start() == ClientSetup.Start.POD && !mounted && !files.isEmpty()) {
            edits.add(new ClientChange.Edit(
                    "spec.containers[0].volumeMounts[]",
                    null,
                    "{name: etcd-client, mountPath: " + entry.folder() + ", readOnly: true}"));
            edits.add(new ClientChange.Edit(
                    "spec.volumes[]", null, "{name: etcd-client, hostPath: {path: " + entry.folder() + "}}"));
        }
    }

    private void patroni() {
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

    private void apisix() {
        // Before APISIX 3 the section was at the top.
        String section = setup.values().containsKey("etcd.host") ? "etcd." : "deployment.etcd.";
        String present = setup.values()
                .getOrDefault(
                        section + "host",
                        wasSeen() ? "http://127.0.0.1:2379" : cluster.all().replace("https:", "http:"));
        secure = present.contains("https://") && !present.contains("http://");
        UnaryOperator<String> list =
                hosts -> Arrays.stream(hosts.split(",")).map(Yaml::quote).collect(Collectors.joining(", ", "[", "]"));
        if (!secure) {
            edits.add(new ClientChange.Edit(
                    section + "host",
                    setup.values().containsKey(section + "host") ? list.apply(present) : null,
                    list.apply(wasSeen() ? cluster.secured(present) : cluster.all())));
        }
        login(section + "user", section + "password");
        // OpenResty looks for an address among a certificate's DNS names only.
        if (!secure && setup.value(section + "tls.sni").isEmpty() && present.matches(".*//(\\[|[\\d.]+(:|,|$)).*")) {
            cluster.sharedName()
                    .ifPresentOrElse(
                            shared -> set(section + "tls.sni", shared),
                            () -> notes.add(
                                    "APISIX cannot verify an IP address. Name each member by a DNS name in its certificate."));
        } else if (setup.value(section + "tls.sni").isEmpty()) {
            checkNames(present);
        }
        String trust = "apisix.ssl.ssl_trusted_certificate";
        boolean taken = !setup.value(trust).isEmpty() && !setup.value(trust).contains(entry.caFile());
        files("", section + "tls.cert", section + "tls.key");
        if (!files.isEmpty() && setup.value(trust).isEmpty()) {
            set(trust, entry.caFile());
        }
        if (taken) {
            notes.add("Plugins rely on what " + trust + " names now, " + setup.value(trust)
                    + ". Make it a file with both those CAs and " + entry.caFile()
                    + ", and have the entry's reload join them again.");
        } else {
            notes.add(
                    "Plugins verify their servers by ssl_trusted_certificate too. If they need the system's CAs, have the entry's reload join the two files.");
        }
    }

    /** The gateway takes no user from a certificate. A client that has a login keeps it. */
    private void login(String userKey, String passwordKey) {
        if (!cluster.rbac()) {
            return;
        }
        if (setup.value(userKey).isEmpty()) {
            set(userKey, "USER");
            set(passwordKey, "PASSWORD");
        }
        notes.add("Under RBAC it logs in with " + userKey
                + " and its password, and its certificate must have no common name.");
    }

    /** @param otherwise the value for a client whose own endpoints are unknown */
    private void endpoints(String key, String otherwise) {
        if (setup.values().containsKey(key)) {
            set(key, cluster.secured(setup.value(key)));
            checkNames(setup.value(key));
        } else if (!otherwise.isEmpty()) {
            set(key, otherwise.contains("[") && !key.startsWith("--") ? Yaml.quote(otherwise) : otherwise);
        }
    }

    private void checkNames(String endpoints) {
        cluster.unnamed(endpoints)
                .forEach(host -> notes.add("No member's certificate names " + host
                        + ", so it would refuse that endpoint. Use a member's address, or add the name and rotate."));
    }

    /** @param caKey empty if the CA's setting must stay */
    private void files(String caKey, String certificateKey, String keyKey) {
        if (secure && (!cluster.mutual() || setup.values().containsKey(certificateKey))) {
            return;
        }
        file(caKey, entry.caFile());
        if (cluster.mutual()) {
            file(certificateKey, entry.certificateFile());
            file(keyKey, entry.keyFile());
        }
        if (setup.start() == ClientSetup.Start.CONTAINER) {
            notes.add("It runs in a container. Mount " + entry.folder()
                    + " there under the same path, and edit the file where it comes from.");
        }
    }

    private void file(String key, String path) {
        files.add(path);
        if (!key.isEmpty()) {
            set(key, path);
        }
    }

    private void set(String key, String value) {
        if (!value.equals(setup.value(key))) {
            edits.add(new ClientChange.Edit(key, setup.values().get(key), value));
        }
    }

    private ClientChange result(Optional<Plan> plan) {
        CertificateFolder folder =
                plan.map(found -> found.certificates().folder()).orElse(CertificateFolder.at(Path.of("pki")));
        boolean needsPair = files.contains(entry.keyFile());
        Optional<Certificate> issued =
                Application.named(folder, entry.name()).pair().leaf();
        if (needsPair
                && cluster.rbac()
                && setup.program() != ClientSetup.Program.KUBE_APISERVER
                && issued.filter(leaf -> !leaf.commonName().isEmpty()).isPresent()) {
            notes.add("The pair " + entry.name() + " in " + folder.folder()
                    + " has a common name. Move it away before you deliver.");
        }
        if (!cluster.served()) {
            notes.add(
                    0,
                    "The members do not serve TLS yet. Migrate with \"plaintext: keep\" before you change its settings.");
        }
        if (edits.isEmpty()) {
            notes.add("Its settings say TLS already, so it may only need a restart.");
        }
        if (!files.isEmpty() && entry.reload().isEmpty() && setup.program() != ClientSetup.Program.PATRONI) {
            notes.add(
                    "It reads its CA file only at start. Add a \"reload\" to its entry, or restart it yourself in a change of CA.");
        }
        String restart = setup.start() == ClientSetup.Start.POD || setup.unit().isEmpty()
                ? null
                : "systemctl daemon-reload && systemctl restart " + Script.word(setup.unit());
        return new ClientChange(
                setup.process().member(),
                setup.program().label(),
                setup.place().isEmpty() ? null : setup.place(),
                needsPair && issued.isEmpty()
                        ? Applications.issueCommand(
                                folder,
                                entry.commonName()
                                        ? List.of("--client", entry.name())
                                        : List.of("--client", entry.name(), "--no-common-name"))
                        : null,
                files.stream()
                        .map(there -> new ClientChange.Copy(
                                (there.equals(entry.caFile())
                                                ? folder.path("ca", "")
                                                : folder.folder().resolve(HostFile.name(there)))
                                        .toString(),
                                there))
                        .toList(),
                setup.user(),
                List.copyOf(edits),
                restart,
                List.copyOf(notes),
                files.isEmpty() ? null : entry.entry(),
                "etcdtls migrate " + plan.map(Plan::options).orElse("-f PLAN") + " --yes",
                order(restart == null ? "." : ":\n  " + restart));
    }

    /** kubeadm writes the manifest anew from this ConfigMap at each upgrade and join, which would undo the edit. */
    private String kubeadmConfig() {
        Map<String, String> flags = new HashMap<>(setup.values());
        edits.forEach(edit -> flags.put(edit.key(), edit.to()));
        StringBuilder text = new StringBuilder(
                "Under kubeadm, put the same into the ClusterConfiguration, or an upgrade or a join undoes it:"
                        + "\n  kubectl -n kube-system edit configmap kubeadm-config\n  etcd:\n    external:\n      endpoints: ");
        text.append(Arrays.stream(flags.getOrDefault("--etcd-servers", "").split(","))
                .map(Yaml::quote)
                .collect(Collectors.joining(", ", "[", "]")));
        for (String key : List.of("caFile", "certFile", "keyFile")) {
            Optional.ofNullable(flags.get("--etcd-" + key.toLowerCase(Locale.ROOT)))
                    .ifPresent(path -> text.append("\n      " + key + ": " + Yaml.quote(path)));
        }
        return text + "\nChange any etcd-* entry under apiServer.extraArgs too, since those win.";
    }

    /** @param command how a sentence about the restart ends */
    private List<String> order(String command) {
        if (setup.start() == ClientSetup.Start.POD && setup.program() == ClientSetup.Program.KUBE_APISERVER) {
            return List.of(
                    "On one host at a time, save it. The kubelet restarts the pod, and would run a copy in that folder too.",
                    kubeadmConfig());
        }
        if (!wasSeen() && setup.program() == ClientSetup.Program.KUBE_APISERVER) {
            return List.of("On one host at a time, save it and restart" + command, kubeadmConfig());
        }
        if (setup.program() != ClientSetup.Program.PATRONI) {
            return List.of("On one host at a time, save it and restart" + command);
        }
        // Patroni reads these settings only at start, and stops PostgreSQL with itself unless it is paused.
        String config = setup.place().matches(".*\\.ya?ml") ? Script.word(setup.place()) : "CONFIG";
        return List.of(
                "Pause Patroni, so that its restart leaves PostgreSQL running:\n  patronictl -c " + config
                        + " pause --wait",
                "On each replica, save the change and restart Patroni" + command,
                "Do the same on the primary. It must be back within its ttl.",
                "Resume:\n  patronictl -c " + config + " resume --wait");
    }
}
