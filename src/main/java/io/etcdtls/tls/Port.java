package io.etcdtls.tls;

import io.etcdtls.cluster.Url;
import io.etcdtls.pki.Authorities;
import io.etcdtls.pki.Certificate;
import io.etcdtls.pki.Credentials;
import io.etcdtls.pki.Pair;
import io.etcdtls.pki.PemFile;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/**
 * One of a member's two ports, by content and not by path.
 *
 * @param http the listeners of listen-client-http-urls, which the peer port never has
 */
public record Port(List<Url> listen, List<Url> http, List<Url> advertise, Credentials credentials, Admission admits) {
    /** Whom the port lets in over TLS. */
    public enum Admission {
        ANYONE,
        /** Only a caller with a certificate under one of its CAs. */
        CERTIFIED,
        /** Under auto-tls etcd verifies nobody, neither its callers nor the peers that it dials. */
        AUTO_TLS
    }

    public List<Certificate> chain() {
        return credentials.chain();
    }

    public List<Certificate> authorities() {
        return credentials.authorities();
    }

    public List<Url> listeners() {
        return Stream.concat(listen.stream(), http.stream())
                .filter(Url::network)
                .toList();
    }

    public boolean servesTls() {
        return listen.stream().anyMatch(Url::secure);
    }

    /** A pair that etcd cannot load is like no other, so that it gets replaced. */
    public boolean showsSame(Port other) {
        return credentials.pair().equals(other.credentials.pair())
                || (!chain().isEmpty()
                        && chain().equals(other.chain())
                        && Stream.of(this, other)
                                .allMatch(port -> port.credentials
                                        .pair()
                                        .orElseThrow()
                                        .defects()
                                        .isEmpty()));
    }

    /** Whether the other's chain is this one, with or without a cross-signed CA after it. */
    public boolean startsWith(Port other) {
        return !other.chain().isEmpty()
                && chain().size() >= other.chain().size()
                && chain().subList(0, other.chain().size()).equals(other.chain());
    }

    /** The order of the CAs in a file means nothing to etcd. */
    public boolean trustsSame(Port other) {
        return credentials.trust().isPresent() == other.credentials.trust().isPresent()
                && Set.copyOf(authorities()).equals(Set.copyOf(other.authorities()));
    }

    boolean sameUrls(Port other) {
        return Url.same(listen, other.listen) && Url.same(http, other.http) && Url.same(advertise, other.advertise);
    }

    public Port at(List<Url> listening, List<Url> forHttp, List<Url> advertised) {
        return new Port(listening, forHttp, advertised, credentials, admits);
    }

    public Port showing(Optional<Pair> pair) {
        return with(new Credentials(pair, credentials.trust()), admits);
    }

    public Port trusting(Optional<PemFile> trust) {
        return with(new Credentials(credentials.pair(), trust), admits);
    }

    /** With the other's CAs beside its own. One that has them all keeps its file. */
    public Port alsoTrusting(List<Certificate> others) {
        return Authorities.lacksAny(authorities(), others)
                ? trusting(Optional.of(PemFile.of("both CAs", Authorities.union(others, authorities()))))
                : this;
    }

    public Port with(Credentials others, Admission admission) {
        return new Port(listen, http, advertise, others, admission);
    }
}
