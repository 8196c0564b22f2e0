package io.etcdtls.planner;

import io.etcdtls.certificates.CrossSignedCa;
import io.etcdtls.certificates.kubeadm.KubeadmPairs;
import io.etcdtls.cluster.Goal;
import io.etcdtls.cluster.Health;
import io.etcdtls.cluster.Member;
import io.etcdtls.cluster.Membership;
import io.etcdtls.cluster.Side;
import io.etcdtls.cluster.Url;
import io.etcdtls.cluster.Version;
import io.etcdtls.pki.Certificate;
import io.etcdtls.pki.CertificateFolder;
import io.etcdtls.pki.Issuer;
import io.etcdtls.pki.MemoryStore;
import io.etcdtls.pki.Pair;
import io.etcdtls.survey.MemoryHosts;
import io.etcdtls.survey.Node;
import io.etcdtls.survey.Patroni;
import io.etcdtls.survey.Supply;
import io.etcdtls.survey.Survey;
import io.etcdtls.survey.TlsMembers;
import io.etcdtls.tls.Wanted;
import java.nio.file.Path;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;

/** Members that exist only as files, and always run what those say. Their addresses are never dialled. */
final class MemoryCluster {
    @SuppressWarnings("TimeInStaticInitializer") // Cross-signing reads the clock, so the CAs have to be valid now.
    static final Instant NOW = Instant.now();

    private static final Issuer ISSUER = new Issuer(Optional.empty(), NOW);
    private static final Map<String, Pair> AUTHORITIES = new HashMap<>();
    private static final Map<String, CertificateFolder> FOLDERS = new HashMap<>();
    private static final String KUBEADM = "/etc/kubernetes/pki/";

    private CertificateFolder planned = folder("first");
    private boolean oneHost;
    private final Version version;
    private final Map<String, Map<String, String>> files = new TreeMap<>();
    private final Map<String, List<Url>> registered = new HashMap<>();

    /** @param start "http", "auto-tls" or "kubeadm" */
    MemoryCluster(int size, String version, String start) {
        this.version = Version.find(version).orElseThrow();
        for (int number = 1; number <= size; number++) {
            String name = "m" + number;
            String url = (start.equals("http") ? "http" : "https") + "://192.0.2." + number;
            Map<String, String> own = new HashMap<>();
            String settings = """
                    ETCD_NAME=NAME_
                    ETCD_DATA_DIR=/var/lib/etcd
                    ETCD_LISTEN_PEER_URLS=URL_:2380
                    ETCD_INITIAL_ADVERTISE_PEER_URLS=URL_:2380
                    ETCD_LISTEN_CLIENT_URLS=URL_:2379
                    ETCD_ADVERTISE_CLIENT_URLS=URL_:2379
                    ETCD_INITIAL_CLUSTER=NAME_=URL_:2380
                    """.replace("NAME_", name).replace("URL_", url);
            if (start.equals("auto-tls")) {
                settings += "ETCD_AUTO_TLS=true\nETCD_PEER_AUTO_TLS=true\n";
                put(
                        own,
                        "/var/lib/etcd/fixtures/peer/cert.pem",
                        "/var/lib/etcd/fixtures/peer/key.pem",
                        authority("self-made " + name));
            } else if (start.equals("kubeadm")) {
                for (String side : List.of("", "PEER_")) {
                    settings += "ETCD_@CERT_FILE=#.crt\nETCD_@KEY_FILE=#.key\nETCD_@CLIENT_CERT_AUTH=true\n"
                                    .replace("@", side)
                                    .replace("#", KUBEADM + (side.isEmpty() ? "etcd/server" : "etcd/peer"))
                            + "ETCD_" + side + "TRUSTED_CA_FILE=" + KUBEADM + "etcd/ca.crt\n";
                }
                for (String stem : List.of("etcd/ca", "etcd/server", "etcd/peer", "apiserver-etcd-client")) {
                    put(
                            own,
                            KUBEADM + stem + ".crt",
                            KUBEADM + stem + ".key",
                            stem.endsWith("/ca") ? authority("first") : leaf(number, "first"));
                }
            }
            own.put(
                    "/usr/lib/systemd/system/etcd.service",
                    "[Service]\nEnvironmentFile=/etc/default/etcd\nExecStart=/usr/bin/etcd\n");
            own.put("/etc/default/etcd", settings);
            files.put(name, own);
            registered.put(name, Url.parseList(url + ":2380"));
        }
    }

    /** A folder is named for its CA, and then for anything: "first", "first-renewed". One with "keyless" lacks the CA's key. */
    static CertificateFolder folder(String name) {
        return FOLDERS.computeIfAbsent(name, key -> {
            String authority = name.split("-")[0];
            Map<String, String> texts = new HashMap<>();
            put(texts, "ca.pem", name.contains("keyless") ? "lost" : "ca-key.pem", authority(authority));
            for (int number = 1; number <= 5; number++) {
                put(texts, "m" + number + ".pem", "m" + number + "-key.pem", leaf(number, authority));
            }
            CertificateFolder folder = new CertificateFolder(Path.of(name), Map.of(), new MemoryStore());
            texts.forEach((file, text) -> folder.store().write(Path.of(name, file), text, true));
            return folder;
        });
    }

    private static Pair authority(String name) {
        return AUTHORITIES.computeIfAbsent(name, ISSUER::authority);
    }

    private static Pair leaf(int number, String authority) {
        return ISSUER.leaf(
                new Issuer.Subject("peer", "m" + number, List.of("192.0.2." + number)), authority(authority));
    }

    private static void put(Map<String, String> files, String certificate, String key, Pair pair) {
        files.put(certificate, Certificate.pem(pair.chain()));
        files.put(key, pair.key().key().orElseThrow().pem());
    }

    /** Changes the text of every member's settings. */
    void replace(String pattern, String other) {
        files.values()
                .forEach(own -> own.computeIfPresent(
                        "/etc/default/etcd", (path, settings) -> settings.replaceAll(pattern, other)));
    }

    void moveToOneHost() {
        oneHost = true;
    }

    /** m1 leads. */
    Survey survey() {
        List<Member> members = files.keySet().stream()
                .map(name -> new Member(name, name, registered.get(name), List.of(), false))
                .toList();
        List<Node> nodes = new ArrayList<>();
        for (Member member : members) {
            Node node = MemoryHosts.node(
                    member,
                    MemoryHosts.files(files.get(member.name())),
                    new Health("", member.id(), "m1", 1, 1, 0, Optional.empty()));
            nodes.add(new Node(
                    oneHost ? MemoryHosts.location("m1").found(member.name(), MemoryHosts.UNIT) : node.location(),
                    node.problem(),
                    node.member(),
                    node.files(),
                    node.deployment(),
                    node.runtime(),
                    Optional.of(version),
                    node.health(),
                    node.facts()));
        }
        return new Survey(
                true,
                nodes,
                Optional.of(new Membership("c", members)),
                List.of(),
                List.of(),
                Patroni.NONE,
                Optional.empty(),
                Optional.empty());
    }

    void apply(Schedule schedule, Step step, boolean forward) {
        for (FileState file : step.target(forward).files()) {
            files.get(step.member())
                    .compute(
                            file.path(),
                            (path, text) -> file.holdsFile()
                                    ? schedule.contents().get(file.content()).text()
                                    : null);
        }
        registered.put(step.member(), step.target(forward).peerUrls());
    }

    /** What an operator asks for: "migrate MODE [peers|clients] [anonymous]", "rotate FOLDER", "drop [FOLDER]" or "revert". */
    Wanted want(String command) {
        String[] words = command.split(" ");
        List<String> all = List.of(words);
        boolean migrates = words[0].equals("migrate");
        CertificateFolder folder = migrates || words.length == 1 ? planned : folder(words[1]);
        Goal goal = new Goal(
                all.contains("peers")
                        ? Set.of(Side.PEER)
                        : all.contains("clients") ? Set.of(Side.CLIENT) : Set.of(Side.values()),
                migrates ? Goal.Plaintext.valueOf(words[1].toUpperCase(Locale.ROOT)) : Goal.Plaintext.KEEP,
                !all.contains("anonymous"),
                false,
                Goal.DEFAULT_SPARE_PORT);
        Survey survey = survey();
        Supply supply = TlsMembers.supply(survey, folder::credentials);
        Wanted observed = TlsMembers.asObserved(survey);
        Wanted wanted = switch (words[0]) {
            case "migrate" -> observed.securing(survey, survey.nodes(), goal, supply, true);
            case "rotate" ->
                observed.replacing(
                        survey, CrossSignedCa.between(planned, survey, supply).appliedTo(survey, supply));
            case "drop" -> observed.replacing(survey, supply).droppingOldCas(survey);
            default -> observed.withoutTls(survey, goal.sparePort());
        };
        planned = folder;
        return words[0].matches("rotate|drop")
                ? new KubeadmPairs(survey, wanted.brought(), folder, NOW).appliedTo(wanted, Map.of())
                : wanted;
    }
}
