package io.etcdtls.certificates;

import io.etcdtls.cluster.Failure;
import io.etcdtls.cluster.Side;
import io.etcdtls.cluster.Url;
import io.etcdtls.host.RemoteFiles;
import io.etcdtls.pki.Authorities;
import io.etcdtls.pki.Certificate;
import io.etcdtls.pki.Credentials;
import io.etcdtls.pki.GoRelease;
import io.etcdtls.pki.Pair;
import io.etcdtls.pki.PemFile;
import io.etcdtls.pki.Verifier;
import io.etcdtls.planfile.PlannedApplication;
import io.etcdtls.survey.ClientSetup;
import io.etcdtls.survey.ClientSetups;
import io.etcdtls.survey.Expiry;
import io.etcdtls.survey.LiveMember;
import io.etcdtls.survey.MemberRuntime;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Supplier;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * The certificates that one client has on one host, which may be older than the copies in the certificate folder.
 *
 * @param host an SSH destination
 * @param planned whether it is an application of the plan, whose files a rotation replaces
 */
public record DeployedClient(String name, String host, boolean planned, Credentials files) {
    private static final String API_SERVER = ClientSetup.Program.KUBE_APISERVER.label();
    private static final String UNLISTED =
            "this host runs no API server, and no renewal here reaches the hosts that do. List them under"
                    + " \"applications\" in the plan, as kube-apiserver: see \"External etcd\" in docs/kubeadm.md";

    /** A host that cannot be read gives an unreadable file, so that it hides no other. */
    public static DeployedClient planned(PlannedApplication application, String host, Supplier<DeployedFiles> read) {
        try {
            DeployedFiles found = read.get();
            return new DeployedClient(
                    application.name(), host, true, Credentials.of(found.pair(), found.authorities()));
        } catch (Failure failure) {
            return unread(application.name(), host, true, application.certificateFile(), failure.problem());
        }
    }

    /** The kube-apiservers, Patronis and APISIXes on this host that reach this cluster over TLS. */
    public static List<DeployedClient> recognised(String host, RemoteFiles.Shell shell, List<LiveMember> members) {
        Map<String, DeployedClient> found = new TreeMap<>();
        try {
            for (ClientSetup setup : ClientSetups.running(host, shell)) {
                read(shell, setup, members.stream().map(LiveMember::runtime).toList())
                        .ifPresent(client -> found.putIfAbsent(client.place(), client));
            }
        } catch (IOException | UncheckedIOException e) {
            return List.of(unread("a client", host, false, "its processes", Failure.reason(e)));
        }
        return List.copyOf(found.values());
    }

    /**
     * Squares the clients with the pairs that kubeadm keeps for API servers. On a control plane node that pair is the one in
     * use, and counts among the member's own files. On a host of an external etcd it is only the original of copies
     * elsewhere, so until the plan names their hosts, the API server is a client that cannot be read.
     *
     * @param kubeadm the path of apiserver-etcd-client.crt by host, for the members' hosts that have one
     * @param controlPlanes those of the hosts that have an API server's own certificate, whether it runs or not
     */
    public static List<DeployedClient> besideKubeadm(
            List<DeployedClient> clients, Map<String, String> kubeadm, Set<String> controlPlanes) {
        List<DeployedClient> all = new ArrayList<>(clients);
        all.removeIf(client -> !client.planned
                && kubeadm.containsKey(client.host)
                && client.place().endsWith("/apiserver-etcd-client.crt"));
        List<DeployedClient> servers =
                clients.stream().filter(DeployedClient::isApiServer).toList();
        if (servers.stream().noneMatch(server -> server.planned || !kubeadm.containsKey(server.host))) {
            kubeadm.keySet().stream()
                    .sorted()
                    .filter(host -> !controlPlanes.contains(host)
                            && servers.stream().noneMatch(server -> server.host.equals(host)))
                    .findFirst()
                    .ifPresent(host -> all.add(
                            unread(API_SERVER, host, false, "the copy in use of " + kubeadm.get(host), UNLISTED)));
        }
        return all;
    }

    /** By its program, or by the name that "clients" gives its entry in a plan. */
    public boolean isApiServer() {
        return name.startsWith(API_SERVER);
    }

    /** Empty for a client without TLS files, and for one of another cluster that shares the host. */
    static Optional<DeployedClient> read(RemoteFiles.Shell host, ClientSetup setup, List<MemberRuntime> members)
            throws IOException {
        List<Credentials> servers =
                members.stream().map(member -> member.credentials(Side.CLIENT)).toList();
        Optional<String> certificate = setup.valueLike("(?i).*[._]cert|--etcd-certfile");
        Optional<Pair> pair = certificate.isEmpty()
                ? Optional.empty()
                : Optional.of(new Pair(ClientSetups.certificates(host, setup, certificate.get()), PemFile.unseen("")));
        Optional<PemFile> trust = Optional.empty();
        // APISIX takes a list of files, and "system" for the system's CAs.
        for (String path : setup.valueLike("(?i).*(cacert|cafile|trusted_certificate)")
                .orElse("")
                .split(" *, *", -1)) {
            if (!path.matches("|system") && trust.isEmpty()) {
                trust = forServers(ClientSetups.certificates(host, setup, path), servers);
            }
        }
        List<Certificate> chain = pair.map(Pair::chain).orElse(List.of());
        boolean ours = dials(setup, members)
                || trust.filter(file -> !file.certificates().isEmpty()).isPresent()
                || (!chain.isEmpty()
                        && servers.stream().anyMatch(server -> Authorities.vouchFor(server.authorities(), chain)));
        return ours && (pair.isPresent() || trust.isPresent())
                ? Optional.of(
                        new DeployedClient(setup.program().label(), setup.host(), false, new Credentials(pair, trust)))
                : Optional.empty();
    }

    /** A client may trust a whole bundle, of which only the members' CAs matter here. */
    private static Optional<PemFile> forServers(PemFile file, List<Credentials> servers) {
        if (file.certificates().isEmpty()) {
            return Optional.of(file);
        }
        List<Certificate> needed = file.certificates().stream()
                .filter(ca -> servers.stream()
                        .anyMatch(server ->
                                !server.chain().isEmpty() && Authorities.vouchFor(List.of(ca), server.chain())))
                .toList();
        return needed.isEmpty() ? Optional.empty() : Optional.of(PemFile.of(file.where(), needed));
    }

    private static boolean dials(ClientSetup setup, List<MemberRuntime> members) {
        String settings = String.join(",", setup.values().values());
        return members.stream()
                .map(MemberRuntime::settings)
                .flatMap(member -> Stream.concat(
                        member.listeners(Side.CLIENT).stream().map(Url::local),
                        member.urls(Side.CLIENT.advertise()).stream()))
                .map(url -> url.toString().replaceFirst("^\\w+://", "").replaceFirst(":2379$", ""))
                .anyMatch(address -> Pattern.compile("(?<![\\w.-])" + Pattern.quote(address) + "(:2379)?(?![\\w.:-])")
                        .matcher(settings)
                        .find());
    }

    private static DeployedClient unread(String name, String host, boolean planned, String where, String problem) {
        Pair pair = new Pair(PemFile.unreadable(where, problem.replaceFirst("\\.$", "")), PemFile.unseen(""));
        return new DeployedClient(name, host, planned, new Credentials(Optional.of(pair), Optional.empty()));
    }

    /** The path of its certificate, or of its CA file if it shows none. */
    public String place() {
        return files.pair()
                .map(Pair::certificate)
                .or(files::trust)
                .orElseThrow()
                .where();
    }

    public boolean sameAs(DeployedClient other) {
        return host.equals(other.host) && place().equals(other.place());
    }

    /** The files that could not be read. */
    public List<Expiry.Gap> gaps() {
        List<Expiry.Gap> gaps = new ArrayList<>();
        Stream.concat(files.pair().map(Pair::certificate).stream(), files.trust().stream())
                .filter(file -> file.certificates().isEmpty())
                .forEach(file -> gaps.add(new Expiry.Gap(host, file.where(), file.certificateProblem())));
        files.pair()
                .map(Pair::key)
                .filter(key -> key.seen() && key.key().isEmpty())
                .ifPresent(key -> gaps.add(new Expiry.Gap(host, key.where(), key.keyProblem())));
        return gaps;
    }

    /** Its chain leads to its own CAs, or to these, by which the members admit clients. */
    public List<Expiry> expiries(List<Certificate> trusted) {
        String role = planned ? "application" : name;
        List<Expiry> all = new ArrayList<>();
        if (!files.chain().isEmpty()) {
            Verifier verifier =
                    new Verifier(Authorities.union(trusted, files.authorities()), Instant.now(), GoRelease.LENIENT);
            all.add(new Expiry(host, false, role, place(), Expiry.limiting(files.chain(), verifier)));
        }
        files.trust()
                .ifPresent(file -> file.certificates()
                        .forEach(authority -> all.add(new Expiry(host, false, role + "-ca", file.where(), authority))));
        return all;
    }

    public Optional<CertificateTerm> term() {
        return files.pair()
                .flatMap(pair -> CertificateTerm.of(name + "'s " + place() + " on " + host, pair, files.authorities()));
    }

    /** For a client outside the plan, whose files no delivery mends: one that cannot be read or that ends, with the remedy. */
    public Optional<String> trouble(Instant limit) {
        return gaps().stream()
                .findFirst()
                .map(gap -> "On " + host + ", " + gap.place() + " of " + name + " cannot be read: " + gap.problem()
                        + (gap.problem().contains(UNLISTED)
                                ? "."
                                : ". Put the file back, or correct the client's settings."))
                .or(
                        () -> expiries(List.of()).stream()
                                .filter(expiry -> expiry.limiting().notAfter().isBefore(limit))
                                .findFirst()
                                .map(
                                        expiry -> "On " + host + ", " + expiry.place() + " of " + name + " ends on "
                                                + expiry.limiting().notAfter()
                                                + ", and no run replaces it. Put it under \"applications\" in the plan, and point its settings at those files."));
    }
}
