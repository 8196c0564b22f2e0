package io.etcdtls.survey;

import io.etcdtls.cluster.HostFile;
import io.etcdtls.cluster.Side;
import io.etcdtls.deployment.Deployment;
import io.etcdtls.deployment.Deployments;
import io.etcdtls.deployment.EtcdProcess;
import io.etcdtls.deployment.Settings;
import io.etcdtls.deployment.StartCommand;
import io.etcdtls.host.HostFiles;
import io.etcdtls.pki.Certificate;
import io.etcdtls.pki.Credentials;
import io.etcdtls.pki.Pair;
import io.etcdtls.pki.PemFile;
import io.etcdtls.pki.RevocationList;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.BiFunction;
import java.util.function.Function;
import java.util.function.UnaryOperator;

/**
 * A member's process and what it runs with. For a member that is down, what it would start with.
 *
 * @param systemCas the host's own store, where that judges its peers
 * @param revoked the revocation lists that can be read
 */
public record MemberRuntime(
        Optional<EtcdProcess> process,
        Settings settings,
        Map<Side, Credentials> credentials,
        Optional<Pair> peerDialPair,
        Optional<List<Certificate>> systemCas,
        Optional<WithoutRoot> withoutRoot,
        Map<Side, RevocationList> revoked) {
    public static final MemberRuntime NONE = new MemberRuntime(
            Optional.empty(), Settings.NONE, Map.of(), Optional.empty(), Optional.empty(), Optional.empty(), Map.of());

    public static MemberRuntime of(Optional<EtcdProcess> process, Deployment deployment, HostFiles files) {
        Settings settings = process.map(running -> running.settings(files, deployment.settings()))
                .orElse(deployment.settings());
        UnaryOperator<String> onHost =
                path -> process.map(running -> running.hostPath(path)).orElseGet(() -> deployment.hostPath(path));
        files.prefetch(settings.tlsPaths().stream().map(onHost).toList());
        Function<String, PemFile> file = key -> {
            String path = settings.value(key);
            return path.isEmpty()
                    ? PemFile.unreadable(key, "the setting " + key + " is missing")
                    : pem(path, Deployments.explain(deployment, path, files.get(onHost.apply(path))));
        };
        BiFunction<String, String, Optional<Pair>> pair =
                (certificate, key) -> settings.has(certificate) || settings.has(key)
                        ? Optional.of(new Pair(file.apply(certificate), file.apply(key)))
                        : Optional.empty();
        Map<Side, Credentials> credentials = new EnumMap<>(Side.class);
        Map<Side, RevocationList> revoked = new EnumMap<>(Side.class);
        for (Side side : Side.values()) {
            credentials.put(
                    side,
                    new Credentials(
                            pair.apply(side.certFile(), side.keyFile()),
                            Optional.of(settings.caKey(side))
                                    .filter(settings::has)
                                    .map(file)));
            String list = settings.value(Settings.revocationKey(side));
            if (!list.isEmpty()) {
                RevocationList.parse(files.get(onHost.apply(list)).content())
                        .ifPresent(read -> revoked.put(side, read));
            }
        }
        List<PemFile> selfMade = AutoTls.peerFiles(settings).stream()
                .map(path -> pem(path, files.get(onHost.apply(path))))
                .toList();
        Optional<Pair> dialPair = selfMade.isEmpty()
                ? pair.apply("peer-client-cert-file", "peer-client-key-file")
                : Optional.of(new Pair(selfMade.get(0), selfMade.get(1))).filter(Pair::usable);
        Optional<StartCommand> command = process.map(EtcdProcess::command).or(deployment::command);
        Optional<List<Certificate>> systemCas = SystemCas.apply(settings)
                ? SystemCas.read(command.map(StartCommand::variables).orElse(Map.of()), files, onHost)
                : Optional.empty();
        return new MemberRuntime(process, settings, credentials, dialPair, systemCas, Optional.empty(), revoked);
    }

    /** What it last ran with, now that its process is gone. */
    MemberRuntime stopped() {
        return new MemberRuntime(
                Optional.empty(), settings, credentials, peerDialPair, systemCas, withoutRoot, revoked);
    }

    MemberRuntime seen(WithoutRoot limit) {
        return new MemberRuntime(process, settings, credentials, peerDialPair, systemCas, Optional.of(limit), revoked);
    }

    public RevocationList revoked(Side side) {
        return revoked.getOrDefault(side, RevocationList.NONE);
    }

    /** Whom it trusts when it dials a peer. */
    public List<Certificate> peerAuthorities() {
        return systemCas.orElse(credentials(Side.PEER).authorities());
    }

    /** What its peer port should show, by its files. */
    public List<Certificate> peerChain() {
        return AutoTls.applies(settings, Side.PEER)
                ? peerDialPair.map(Pair::chain).orElse(List.of())
                : credentials(Side.PEER).chain();
    }

    public static PemFile pem(String where, HostFile entry) {
        return entry.isFile()
                ? PemFile.onHost(where, entry.content())
                : entry.denied() ? PemFile.unseen(where) : PemFile.unreadable(where, entry.problem());
    }

    public Credentials credentials(Side side) {
        return credentials.getOrDefault(side, Credentials.NONE);
    }

    /** From 3.5 a member may dial its peers with another pair than it listens with. Under peer-auto-tls it is etcd's own. */
    public Optional<Pair> dialPair() {
        return peerDialPair.or(() -> credentials(Side.PEER).pair());
    }
}
