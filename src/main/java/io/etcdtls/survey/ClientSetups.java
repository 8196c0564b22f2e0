package io.etcdtls.survey;

import io.etcdtls.cluster.Redaction;
import io.etcdtls.deployment.Yaml;
import io.etcdtls.host.Output;
import io.etcdtls.host.Parallel;
import io.etcdtls.host.RemoteFiles;
import io.etcdtls.host.Script;
import io.etcdtls.pki.PemFile;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Recognises kube-apiserver, Patroni and APISIX on the members' hosts. */
public final class ClientSetups {
    private static final Pattern CANDIDATE = Pattern.compile("kube-apiserver|patroni.*|python.*|nginx|openresty");
    // These files hold passwords too, so nothing but these keys is kept of them.
    private static final List<String> PATRONI_KEYS = below(
                    List.of("etcd.", "etcd3."),
                    "host hosts port url proxy srv srv_domain discovery_srv srv_suffix protocol use_proxies username cacert cert key")
            .toList();
    private static final List<String> APISIX_KEYS = Stream.concat(
                    below(List.of("etcd.", "deployment.etcd."), "host user tls.cert tls.key tls.sni"),
                    Stream.of("apisix.ssl.ssl_trusted_certificate"))
            .toList();

    private ClientSetups() {}

    private static Stream<String> below(List<String> sections, String keys) {
        return sections.stream().flatMap(section -> Stream.of(keys.split(" ")).map(key -> section + key));
    }

    /** Those among the clients that may be on plaintext. */
    public static List<ClientSetup> of(List<LiveMember> members, ClientList seen) {
        List<ClientList.LocalProcess> candidates = seen.clients().stream()
                .filter(client -> client.plaintext() || client.unknown())
                .flatMap(client -> client.process().stream())
                .filter(process -> CANDIDATE.matcher(process.name()).matches())
                .distinct()
                .toList();
        Function<LiveMember, List<ClientSetup>> onHost = member -> candidates.stream()
                .filter(process -> process.member().equals(member.name()))
                .flatMap(process -> read(member.location().host(), member.host()::run, process).stream())
                .toList();
        return Parallel.map(members, onHost).stream().flatMap(List::stream).toList();
    }

    /** All that run on this host, connected or not: one whose certificate has ended cannot connect. */
    public static List<ClientSetup> running(String alias, RemoteFiles.Shell host) throws IOException {
        return host.run(Script.resource(ClientSetups.class, "client-processes.sh")).rows("pid").stream()
                .map(row -> new ClientList.LocalProcess(alias, Integer.parseInt(row.get(0)), "", ""))
                .flatMap(process -> read(alias, host, process).stream())
                .toList();
    }

    /** The certificates in a file that this client's settings name, under the file's path on the host. No key is read. */
    public static PemFile certificates(RemoteFiles.Shell host, ClientSetup setup, String path) throws IOException {
        Output output = host.run(Script.resource(
                ClientSetups.class, "client-file.sh", setup.process().pid(), path));
        String where = output.value("path").map(Output::decode).orElse(path);
        return output.value("readable").isEmpty()
                ? PemFile.unreadable(where, "it is missing or cannot be read")
                : PemFile.of(where, output.value("pem").map(Output::decode).orElse("no certificate"));
    }

    private static Optional<ClientSetup> read(String alias, RemoteFiles.Shell host, ClientList.LocalProcess process) {
        try {
            return parse(process, alias, host.run(script(process)));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    static Script script(ClientList.LocalProcess process) {
        return Script.resource(ClientSetups.class, "client-setup.sh", process.pid(), process.unit());
    }

    static Optional<ClientSetup> parse(ClientList.LocalProcess process, String host, Output output) {
        return output.value("program").map(ClientSetup.Program::valueOf).map(program -> {
            Map<String, String> values = new TreeMap<>();
            for (List<String> row : output.rows("set")) {
                String[] setting = Output.decode(row.get(0)).split("=", 2);
                values.merge(
                        setting[0],
                        setting[1],
                        (first, second) -> setting[0].startsWith("--etcd-servers") ? first + "," + second : second);
            }
            String place = output.value("place").map(Output::decode).orElse("");
            boolean overridden = !values.isEmpty();
            for (List<String> row : output.rows("yaml")) {
                Map<String, String> found = keys(
                        Output.decode(row.get(1)), program == ClientSetup.Program.PATRONI ? PATRONI_KEYS : APISIX_KEYS);
                // Patroni's variables beat its file, so with one of them set, all is said in variables.
                if (overridden) {
                    found.forEach((key, value) -> values.putIfAbsent(
                            "PATRONI_" + key.replace('.', '_').toUpperCase(Locale.ROOT), value));
                } else if (!found.isEmpty() || place.isEmpty()) {
                    values.putAll(found);
                    place = Output.decode(row.get(0));
                }
            }
            values.replaceAll((key, value) -> Redaction.ofMessage(value));
            return new ClientSetup(
                    process,
                    program,
                    output.value("pod").isPresent()
                            ? ClientSetup.Start.POD
                            : output.value("container").isPresent()
                                    ? ClientSetup.Start.CONTAINER
                                    : ClientSetup.Start.HOST,
                    place,
                    values,
                    output.value("unit").map(Output::decode).orElse(""),
                    host,
                    output.value("user").orElse("0"),
                    output.value("owner").orElse("root"),
                    output.value("mounted").isPresent());
        });
    }

    private static Map<String, String> keys(String text, List<String> wanted) {
        Map<String, String> found = new TreeMap<>();
        try {
            Yaml root = Yaml.parse(text);
            for (String key : wanted) {
                Yaml node = root.at(key.split("\\."));
                if (node.kind() == Yaml.Kind.SCALAR) {
                    found.put(key, node.text());
                } else if (node.kind() == Yaml.Kind.LIST) {
                    found.put(key, node.items().stream().map(Yaml::text).collect(Collectors.joining(",")));
                }
            }
            return found;
        } catch (Yaml.Malformed e) {
            // The parser's message may quote a line with a password.
            return Map.of();
        }
    }
}
