package io.etcdtls.clients;

import io.etcdtls.certificates.Applications;
import io.etcdtls.deployment.Yaml;
import io.etcdtls.host.Script;
import io.etcdtls.pki.Application;
import io.etcdtls.pki.Certificate;
import io.etcdtls.pki.CertificateFolder;
import io.etcdtls.survey.ClientList;
import io.etcdtls.survey.ClientSetup;
import io.etcdtls.survey.ClientSetups;
import io.etcdtls.survey.LiveMember;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Works out one client's {@link ClientChange}. It keeps the client's own endpoints. */
public final class ClientHelp {
    private static final String KUBERNETES_FOLDER = "/etc/kubernetes/pki/etcd-client";

    private final ClientSetup setup;
    private final TlsEndpoints cluster;
    private final CertificateFolder folder;
    private final String name;
    private final List<ClientChange.Edit> edits = new ArrayList<>();
    private final List<ClientChange.Copy> copies = new ArrayList<>();
    private final List<String> notes = new ArrayList<>();
    private boolean secure;

    private ClientHelp(ClientSetup setup, TlsEndpoints cluster, CertificateFolder folder) {
        this.setup = setup;
        this.cluster = cluster;
        this.folder = folder;
        this.name = setup.program().label();
    }

    public static List<ClientChange> of(List<LiveMember> members, ClientList seen, CertificateFolder folder) {
        TlsEndpoints cluster = TlsEndpoints.of(members);
        return ClientSetups.of(members, seen).stream()
                .flatMap(setup -> change(
                        setup,
                        seen.clients().stream()
                                .anyMatch(client ->
                                        client.plaintext() && client.process().equals(Optional.of(setup.process()))),
                        cluster,
                        folder)
                        .stream())
                // APISIX's workers all say the same.
                .distinct()
                .toList();
    }

    /** Empty for a client that was only silent, and whose settings say TLS. */
    public static Optional<ClientChange> change(
            ClientSetup setup, boolean seenOnPlaintext, TlsEndpoints cluster, CertificateFolder folder) {
        ClientHelp help = new ClientHelp(setup, cluster, folder);
        switch (setup.program()) {
            case KUBE_APISERVER -> help.apiServer();
            case PATRONI -> help.patroni();
            case APISIX -> help.apisix();
        }
        return help.edits.isEmpty() && !seenOnPlaintext ? Optional.empty() : Optional.of(help.result());
    }

    private void apiServer() {
        String servers = setup.value("--etcd-servers");
        secure = servers.contains("https://") && !servers.contains("http://");
        endpoints("--etcd-servers");
        String overrides = setup.value("--etcd-servers-overrides");
        if (overrides.contains("http://")) {
            endpoints("--etcd-servers-overrides");
            notes.add(
                    "The overrides use the same files. If they name another etcd cluster, it must serve TLS under the same CA first.");
        }
        files(KUBERNETES_FOLDER, "--etcd-cafile", "--etcd-certfile", "--etcd-keyfile");
        if (setup.start() == ClientSetup.Start.POD && !setup.seesPki() && !copies.isEmpty()) {
            edits.add(new ClientChange.Edit(
                    "spec.containers[0].volumeMounts[]",
                    null,
                    "{name: etcd-client, mountPath: " + KUBERNETES_FOLDER + ", readOnly: true}"));
            edits.add(new ClientChange.Edit(
                    "spec.volumes[]", null, "{name: etcd-client, hostPath: {path: " + KUBERNETES_FOLDER + "}}"));
        }
    }

    private void patroni() {
        // Of two sections, or with none that could be read, the current API is the likelier.
        boolean variables = setup.values().keySet().stream().anyMatch(key -> key.startsWith("PATRONI_"));
        boolean v2 = !setup.values().isEmpty()
                && setup.values().keySet().stream().noneMatch(key -> key.matches("etcd3.*|PATRONI_ETCD3.*"));
        String section = v2 ? "etcd" : "etcd3";
        UnaryOperator<String> key =
                word -> variables ? ("PATRONI_" + section + "_" + word).toUpperCase(Locale.ROOT) : section + "." + word;
        // In the order in which Patroni prefers them.
        String source = Stream.of("proxy", "url", "hosts", "host", "srv")
                .filter(word -> setup.values().containsKey(key.apply(word)))
                .findFirst()
                .orElse("hosts");
        String endpoints = setup.value(key.apply(source));
        boolean url = source.equals("proxy") || source.equals("url");
        secure = url
                ? endpoints.startsWith("https://")
                : setup.value(key.apply("protocol")).equals("https");
        if (source.equals("srv")) {
            notes.add("Its SRV records must be the ones for TLS, _etcd-client-ssl.");
        } else {
            endpoints(key.apply(source));
        }
        if (!url) {
            set(key.apply("protocol"), "https");
            String port = setup.value(key.apply("port"));
            int plain = port.matches("\\d{1,5}") ? Integer.parseInt(port) : 2379;
            if (cluster.port(plain) != plain && (!port.isEmpty() || !endpoints.matches(".*:\\d+"))) {
                set(key.apply("port"), String.valueOf(cluster.port(plain)));
            }
        }
        files("/etc/patroni/etcd-client", key.apply("cacert"), key.apply("cert"), key.apply("key"));
        if (cluster.advertisePlaintext()
                && !source.equals("proxy")
                && !setup.value(key.apply("use_proxies")).matches("(?i)true|yes|on|1")) {
            set(key.apply("use_proxies"), "true");
            notes.add(
                    "Without use_proxies it follows the advertised URLs back to http. With it, it uses only the endpoints that it is given"
                            + (endpoints.contains(",") ? "." : ", so list every member under hosts."));
        }
        notes.add(
                "Restarting Patroni restarts PostgreSQL, unless you run patronictl pause first. Take the replicas first.");
    }

    private void apisix() {
        // Before APISIX 3 the section was at the top.
        String section = setup.values().containsKey("etcd.host") ? "etcd." : "deployment.etcd.";
        String present = setup.values().getOrDefault(section + "host", "http://127.0.0.1:2379");
        secure = present.contains("https://") && !present.contains("http://");
        UnaryOperator<String> list =
                hosts -> Arrays.stream(hosts.split(",")).map(Yaml::quote).collect(Collectors.joining(", ", "[", "]"));
        if (!secure) {
            edits.add(new ClientChange.Edit(
                    section + "host",
                    setup.values().containsKey(section + "host") ? list.apply(present) : null,
                    list.apply(cluster.secured(present))));
        }
        String trust = "apisix.ssl.ssl_trusted_certificate";
        String there = "/etc/apisix/etcd-client";
        if (setup.value(trust).isEmpty()) {
            files(there, trust, section + "tls.cert", section + "tls.key");
            notes.add(
                    "Plugins verify their servers by ssl_trusted_certificate too. If they need the system's CAs, add those to ca.pem.");
        } else {
            files(there, "", section + "tls.cert", section + "tls.key");
            notes.add("Plugins rely on what " + trust + " names now, " + setup.value(trust)
                    + ". Make it a file with both those CAs and " + there + "/ca.pem.");
        }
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
    }

    private void endpoints(String key) {
        if (setup.values().containsKey(key)) {
            set(key, cluster.secured(setup.value(key)));
            checkNames(setup.value(key));
        }
    }

    private void checkNames(String endpoints) {
        cluster.unnamed(endpoints)
                .forEach(host -> notes.add("No member's certificate names " + host
                        + ", so it would refuse that endpoint. Use a member's address, or add the name and rotate."));
    }

    /** @param caKey empty if the CA's setting must stay */
    private void files(String there, String caKey, String certificateKey, String keyKey) {
        if (secure && (!cluster.mutual() || setup.values().containsKey(certificateKey))) {
            return;
        }
        file(caKey, folder.path("ca", ""), there + "/ca.pem");
        if (cluster.mutual()) {
            file(certificateKey, folder.folder().resolve(name + ".pem"), there + "/" + name + ".pem");
            file(keyKey, folder.folder().resolve(name + "-key.pem"), there + "/" + name + "-key.pem");
        }
        if (setup.start() == ClientSetup.Start.CONTAINER) {
            notes.add("It runs in a container. Mount " + there
                    + " there under the same path, and edit the file where it comes from.");
        }
    }

    private void file(String key, Path here, String there) {
        copies.add(new ClientChange.Copy(here.toString(), there));
        if (!key.isEmpty()) {
            set(key, there);
        }
    }

    private void set(String key, String value) {
        if (!value.equals(setup.value(key))) {
            edits.add(new ClientChange.Edit(key, setup.values().get(key), value));
        }
    }

    private ClientChange result() {
        boolean gateway = setup.program() != ClientSetup.Program.KUBE_APISERVER;
        boolean needsPair = cluster.mutual() && !copies.isEmpty();
        Optional<Certificate> issued = Application.named(folder, name).pair().leaf();
        if (needsPair
                && gateway
                && issued.map(leaf -> !leaf.commonName().isEmpty()).orElse(true)) {
            notes.add("Under RBAC, etcd's gateway refuses a certificate with a common name"
                    + (issued.isPresent()
                            ? ", and this pair has one. Move it away, and issue it with --no-common-name."
                            : ", so this one gets none."));
        }
        if (!cluster.served()) {
            notes.add(0, "The members do not serve TLS yet. Before all this, migrate with \"plaintext: keep\".");
        }
        boolean pod = setup.start() == ClientSetup.Start.POD;
        if (pod) {
            notes.add("The kubelet restarts it when the manifest is saved. Leave no copy in that folder.");
        } else if (edits.isEmpty()) {
            notes.add("Its settings say TLS already, so it may only need a restart.");
        } else if (setup.unit().isEmpty()) {
            notes.add("Then restart it.");
        }
        return new ClientChange(
                setup.process().member(),
                name,
                setup.place().isEmpty() ? null : setup.place(),
                needsPair && issued.isEmpty()
                        ? Applications.issueCommand(
                                folder,
                                gateway ? List.of("--client", name, "--no-common-name") : List.of("--client", name))
                        : null,
                List.copyOf(copies),
                setup.user(),
                List.copyOf(edits),
                pod || setup.unit().isEmpty()
                        ? null
                        : "systemctl daemon-reload && systemctl restart " + Script.word(setup.unit()),
                List.copyOf(notes));
    }
}
