package io.etcdtls.survey;

import io.etcdtls.cluster.Side;
import io.etcdtls.cluster.Url;
import io.etcdtls.deployment.Settings;
import io.etcdtls.etcd.Endpoint;
import io.etcdtls.host.Dialer;
import io.etcdtls.pki.Certificate;
import io.etcdtls.pki.Credentials;
import io.etcdtls.pki.Defect;
import io.etcdtls.pki.GoRelease;
import io.etcdtls.pki.Pair;
import io.etcdtls.pki.TlsClient;
import io.etcdtls.pki.Usage;
import io.etcdtls.pki.Verifier;
import java.io.IOException;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/** How to reach a member's API from its own network: which port, which pair and which name. */
record MemberPorts(Dialer host, MemberRuntime runtime, Access access) {
    Endpoint grpc() throws IOException {
        return preferred(runtime.settings().listeners(Side.CLIENT));
    }

    Endpoint http() throws IOException {
        return preferred(httpListeners());
    }

    /** listen-client-http-urls leaves only gRPC on the client port. */
    List<Url> httpListeners() {
        List<Url> apart = runtime.settings().urls(Settings.HTTP_LISTENERS);
        return apart.isEmpty() ? runtime.settings().listeners(Side.CLIENT) : apart;
    }

    List<Endpoint> metrics() {
        return Stream.concat(runtime.settings().urls("listen-metrics-urls").stream(), httpListeners().stream())
                .filter(Url::network)
                .map(url -> endpoint(Side.CLIENT, url))
                .toList();
    }

    /** Under RBAC with no password, only a certificate says who we are, so TLS comes first then. */
    private Endpoint preferred(List<Url> listeners) throws IOException {
        boolean tlsFirst = access.account().isEmpty()
                && clientPair()
                        .flatMap(Pair::leaf)
                        .filter(leaf -> leaf.commonName().equals("root"))
                        .isPresent();
        return listeners.stream()
                .filter(Url::network)
                .min(Comparator.comparing(url -> url.secure() != tlsFirst))
                .map(url -> endpoint(Side.CLIENT, url))
                .orElseThrow(() -> new IOException("it has no client listener on TCP"));
    }

    /** With host-whitelist, etcd answers a plaintext HTTP request only if it asks for one of the listed names. */
    private String hostHeader(Url listener) {
        return Arrays.stream(runtime.settings().value("host-whitelist").split(","))
                .map(String::strip)
                .filter(name -> listener.plain() && name.matches("[\\w.:-]+"))
                .findFirst()
                .map(name -> new Url(listener.scheme(), name, listener.port()))
                .orElse(listener)
                .authority();
    }

    Endpoint endpoint(Side side, Url listener) {
        Credentials own = runtime.credentials(side);
        List<Certificate> trusted = new ArrayList<>(access.authorities());
        trusted.addAll(side == Side.PEER ? runtime.peerAuthorities() : own.authorities());
        Verifier verifier = new Verifier(trusted, Instant.now(), GoRelease.NEWEST);
        // SSH has vouched for the host, so the leaf in its own configuration is proof enough, even when expired.
        TlsClient.ServerCheck check = chain ->
                own.chain().contains(chain.get(0)) || runtime.settings().enabled(side.setting("auto-tls"))
                        ? Optional.empty()
                        : verifier.judge("", chain, Set.of(Usage.SERVER)).stream()
                                .findFirst()
                                .map(Defect::message);
        return new Endpoint(
                host,
                listener.local(),
                side == Side.PEER ? runtime.dialPair() : clientPair(),
                check,
                hostHeader(listener.local()));
    }

    private Optional<Pair> clientPair() {
        Credentials own = runtime.credentials(Side.CLIENT);
        if (own.pair().isEmpty()) {
            return Optional.empty();
        }
        Verifier verifier = new Verifier(own.authorities(), Instant.now(), GoRelease.NEWEST);
        List<Pair> pairs = Stream.of(access.pairs().stream(), own.pair().stream(), runtime.dialPair().stream())
                .flatMap(some -> some)
                .filter(pair -> pair.usable()
                        && runtime.revoked(Side.CLIENT).listed(pair).isEmpty())
                .toList();
        return pairs.stream()
                .filter(pair -> verifier.accepts(pair.chain(), Usage.CLIENT))
                .findFirst()
                .or(() -> pairs.stream().findFirst());
    }
}
