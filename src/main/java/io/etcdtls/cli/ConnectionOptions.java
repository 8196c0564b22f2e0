package io.etcdtls.cli;

import io.etcdtls.cluster.Failure;
import io.etcdtls.cluster.LocalFiles;
import io.etcdtls.cluster.Transport;
import io.etcdtls.etcd.Account;
import io.etcdtls.host.Connector;
import io.etcdtls.host.Secrets;
import io.etcdtls.host.SshConfig;
import io.etcdtls.host.SshTarget;
import io.etcdtls.lifecycle.LiveCluster;
import io.etcdtls.pki.Certificate;
import io.etcdtls.pki.CertificateFolder;
import io.etcdtls.pki.Credentials;
import io.etcdtls.pki.Defect;
import io.etcdtls.pki.Pair;
import io.etcdtls.pki.PemFile;
import io.etcdtls.planfile.Plan;
import io.etcdtls.survey.Access;
import io.etcdtls.survey.ClusterHosts;
import io.etcdtls.survey.MemberLocation;
import java.lang.reflect.Field;
import java.nio.file.Path;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Model.OptionSpec;
import picocli.CommandLine.Option;

/** How to reach the hosts and etcd. The etcd options carry etcdctl's names, and each beats the plan's. */
final class ConnectionOptions {
    @Option(
            names = "--local",
            description = "This machine is a member's host, and needs no SSH. Without --host or -f, start from it.")
    boolean local;

    @Option(
            names = "--transport",
            paramLabel = "CLIENT",
            description = "sshj, the default, or openssh to run your own ssh.")
    @Nullable
    Transport transport;

    @Option(names = "--ssh-config", paramLabel = "FILE", description = "Read this file in place of ~/.ssh/config.")
    @Nullable
    Path sshConfig;

    @Option(
            names = "--sudo-password-file",
            paramLabel = "FILE",
            description = "The sudo password, if the hosts ask for one.")
    @Nullable
    Path sudoPasswordFile;

    @Option(names = "--cacert", paramLabel = "FILE", description = "The CA of etcd's server certificates.")
    @Nullable
    Path cacert;

    @Option(
            names = "--cert",
            paramLabel = "FILE",
            description = "A client certificate. Default: the folder's client.pem.")
    @Nullable
    Path cert;

    @Option(names = "--key", paramLabel = "FILE", description = "The key of that certificate.")
    @Nullable
    Path key;

    @Option(names = "--user", paramLabel = "NAME", description = "An etcd user with the root role, under RBAC.")
    @Nullable
    String user;

    @Option(
            names = "--password-file",
            paramLabel = "FILE",
            description = "That user's password. Default: a hidden prompt.")
    @Nullable
    Path passwordFile;

    @Option(names = "--v2", description = "Treat the members as etcd 2.3, and use the v2 HTTP API.")
    boolean v2;

    @Option(names = "--dial-timeout", paramLabel = "TIME", description = "For each new connection. Default: 5s.")
    Duration dialTimeout = Duration.ofSeconds(5);

    @Option(names = "--command-timeout", paramLabel = "TIME", description = "For each call to etcd. Default: 5s.")
    Duration commandTimeout = Duration.ofSeconds(5);

    /** Set by the demo, which brings its own SSH server and so needs no OpenSSH. */
    SshTarget.@Nullable Resolver resolver;

    /** Set by the audit, which can do without root. */
    boolean rootOptional;

    private final Map<String, Optional<String>> secrets = new HashMap<>();
    private final Map<Path, String> passwords = new ConcurrentHashMap<>();
    private final Map<List<?>, Connector> connectors = new ConcurrentHashMap<>();
    private boolean severalClusters;
    static final Secrets PROMPT = text -> Optional.ofNullable(System.console())
            .map(console -> console.readPassword("%s", text))
            .map(String::new);

    static boolean declares(OptionSpec option) {
        return option.userObject() instanceof Field field && field.getDeclaringClass() == ConnectionOptions.class;
    }

    /** Each plan then has its own way to its hosts, and its own etcd password. */
    void forSeveralClusters() {
        // A bad option is refused once, and not in every cluster's row.
        given();
        severalClusters = true;
    }

    Plan.Connection given() {
        if (user != null && user.contains(":")) {
            throw Failure.invalid(
                    "--user",
                    "A password on the command line shows in the process list.",
                    "Give the name alone, and use --password-file or the prompt.");
        }
        if (dialTimeout.isZero() || commandTimeout.isZero()) {
            throw Failure.invalid(
                    dialTimeout.isZero() ? "--dial-timeout" : "--command-timeout",
                    "A timeout of zero lets nothing answer.",
                    "Give a time such as 5s.");
        }
        return new Plan.Connection(
                Optional.ofNullable(transport),
                Optional.ofNullable(sshConfig),
                Optional.ofNullable(sudoPasswordFile),
                Optional.ofNullable(user),
                Optional.ofNullable(passwordFile),
                Optional.ofNullable(cacert),
                Optional.ofNullable(cert),
                Optional.ofNullable(key),
                v2);
    }

    /** @param folders their client pairs are offered before the plan's */
    LiveCluster open(Plan plan, List<CertificateFolder> folders, boolean discover) {
        return connect(
                plan.connection(),
                Stream.concat(folders.stream(), Stream.of(plan.certificates().folder()))
                        .toList(),
                plan.members(),
                discover,
                plan.stateFolder(),
                severalClusters ? " in cluster " + plan.title().orElse(plan.name()) : "");
    }

    /** For a command that only looks. It refuses hosts that run another cluster than the plan's. */
    LiveCluster open(Plan plan, List<CertificateFolder> folders) {
        LiveCluster cluster = open(plan, folders, false);
        try {
            cluster.requireCluster(plan);
        } catch (Failure anotherCluster) {
            cluster.close();
            throw anotherCluster;
        }
        return cluster;
    }

    /** With no plan, the other members are found from the hosts that are named. */
    LiveCluster open(List<MemberLocation> locations, List<CertificateFolder> folders) {
        return connect(Plan.Connection.DEFAULT, folders, locations, true);
    }

    LiveCluster connect(
            Plan.Connection planned,
            List<CertificateFolder> folders,
            List<MemberLocation> locations,
            boolean discover) {
        return connect(planned, folders, locations, discover, Plan.DEFAULT_STATE_FOLDER, "");
    }

    private LiveCluster connect(
            Plan.Connection planned,
            List<CertificateFolder> folders,
            List<MemberLocation> locations,
            boolean discover,
            String stateFolder,
            String inCluster) {
        Plan.Connection connection = given().or(planned);
        // Plans that reach their hosts alike share a connector, so that a key is unlocked once.
        List<?> way = severalClusters
                ? List.of(connection.transport(), connection.sshConfig(), connection.sudoPasswordFile())
                : List.of();
        Connector connector = connectors.computeIfAbsent(
                way,
                unused -> new Connector(
                        resolver != null ? resolver : new SshConfig(connection.sshConfig()),
                        this::askOnce,
                        new Connector.Options(
                                connection.transport().orElse(Transport.SSHJ),
                                connection.sudoPasswordFile(),
                                dialTimeout,
                                local,
                                rootOptional)));
        List<Pair> pairs = Stream.concat(
                        explicitPair(connection).stream(), folders.stream().map(CertificateFolder::client))
                .filter(Pair::usable)
                .toList();
        Optional<PemFile> explicitCa = connection.cacert().map(PemFile::local);
        new Credentials(Optional.empty(), explicitCa).defects().forEach(ConnectionOptions::reject);
        List<Certificate> authorities = Stream.concat(
                        explicitCa.stream(), folders.stream().map(folder -> PemFile.local(folder.path("ca", ""))))
                .flatMap(file -> file.certificates().stream())
                .toList();
        return new LiveCluster(new ClusterHosts(
                connector,
                new Access(
                        pairs,
                        authorities,
                        account(connection, inCluster),
                        connection.v2(),
                        dialTimeout,
                        commandTimeout,
                        stateFolder),
                locations,
                discover));
    }

    static Optional<Pair> explicitPair(Plan.Connection connection) {
        if (connection.cert().isPresent() != connection.key().isPresent()) {
            throw Failure.invalid(
                    connection.cert().isPresent() ? "--cert" : "--key",
                    "A client certificate and its key go together.",
                    "Give both --cert and --key.");
        }
        Optional<Pair> pair = connection
                .cert()
                .map(certificate -> Pair.local(certificate, connection.key().orElseThrow()));
        pair.ifPresent(found -> found.defects().forEach(ConnectionOptions::reject));
        return pair;
    }

    private static void reject(Defect defect) {
        throw Failure.invalid(defect.where(), defect.message(), defect.remedy());
    }

    private Optional<Account> account(Plan.Connection connection, String inCluster) {
        if (connection.user().isEmpty() && connection.passwordFile().isPresent()) {
            throw Failure.invalid("--password-file", "A password needs a user.", "Add --user NAME.");
        }
        return connection
                .user()
                .map(name -> new Account(
                        name,
                        connection
                                .passwordFile()
                                .map(file -> passwords.computeIfAbsent(file, LocalFiles::password))
                                .or(() -> askOnce("etcd password for " + name + inCluster + ": "))
                                .orElseThrow(() -> Failure.invalid(
                                        "--user",
                                        "There is no terminal to ask for the password of " + name + ".",
                                        "Pass --password-file."))));
    }

    private Optional<String> askOnce(String text) {
        synchronized (Secrets.TERMINAL) {
            return secrets.computeIfAbsent(text, PROMPT::ask);
        }
    }
}
