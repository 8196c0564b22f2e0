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
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;

/** Works out the {@link ClientChange} of each client that we know. A client keeps its own endpoints. */
public abstract class ClientHelp {
    final ClientSetup setup;
    final TlsEndpoints cluster;
    final PlannedApplication entry;
    final List<ClientChange.Edit> edits = new ArrayList<>();
    final List<String> files = new ArrayList<>();
    final List<String> notes = new ArrayList<>();

    /** Whether its settings say TLS already. */
    boolean secure;

    ClientHelp(ClientSetup setup, TlsEndpoints cluster, PlannedApplication entry) {
        this.setup = setup;
        this.cluster = cluster;
        this.entry = entry;
    }

    /** Notes the edits, files and advice that this client needs. */
    abstract void edit();

    private static ClientHelp edited(ClientSetup setup, TlsEndpoints cluster, PlannedApplication entry) {
        ClientHelp help = switch (setup.program()) {
            case KUBE_APISERVER -> new ApiServerHelp(setup, cluster, entry);
            case PATRONI -> new PatroniHelp(setup, cluster, entry);
            case APISIX -> new ApisixHelp(setup, cluster, entry);
        };
        help.edit();
        return help;
    }

    /** A client that was only silent, and whose settings say TLS, is left out. */
    public static List<ClientChange> of(
            List<ClientSetup> setups, ClientList seen, TlsEndpoints cluster, Optional<Plan> plan) {
        ClientEntries entries = new ClientEntries(setups, plan);
        return entries.setups().stream()
                .map(setup -> edited(setup, cluster, entries.of(setup)))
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
        return edited(setup, cluster, new ClientEntries(List.of(setup), plan).of(setup))
                .result(plan);
    }

    boolean wasSeen() {
        return !setup.process().member().isEmpty();
    }

    /** The gateway takes no user from a certificate. A client that has a login keeps it. */
    void login(String userKey, String passwordKey) {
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
    void endpoints(String key, String otherwise) {
        if (setup.values().containsKey(key)) {
            set(key, cluster.secured(setup.value(key)));
            checkNames(setup.value(key));
        } else if (!otherwise.isEmpty()) {
            set(key, otherwise.contains("[") && !key.startsWith("--") ? Yaml.quote(otherwise) : otherwise);
        }
    }

    void checkNames(String endpoints) {
        cluster.unnamed(endpoints)
                .forEach(host -> notes.add("No member's certificate names " + host
                        + ", so it would refuse that endpoint. Use a member's address, or add the name and rotate."));
    }

    /** @param caKey empty if the CA's setting must stay */
    void files(String caKey, String certificateKey, String keyKey) {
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

    void set(String key, String value) {
        if (!value.equals(setup.value(key))) {
            edits.add(new ClientChange.Edit(key, setup.values().get(key), value));
        }
    }

    static String yamlList(String commaSeparated) {
        return Arrays.stream(commaSeparated.split(",")).map(Yaml::quote).collect(Collectors.joining(", ", "[", "]"));
    }

    private ClientChange result(Optional<Plan> plan) {
        CertificateFolder folder =
                plan.map(found -> found.certificates().folder()).orElse(CertificateFolder.at(Path.of("pki")));
        boolean needsPair = files.contains(entry.keyFile());
        Optional<Certificate> issued = folder.pair(entry.name()).leaf();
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
                                folder, Application.issueArguments(entry.name(), entry.commonName()))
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

    /**
     * How to take the client's hosts.
     *
     * @param command how a sentence about the restart ends
     */
    List<String> order(String command) {
        return List.of("On one host at a time, save it and restart" + command);
    }
}
