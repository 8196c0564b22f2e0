package io.etcdtls.survey;

import io.etcdtls.cluster.Link;
import io.etcdtls.cluster.Member;
import io.etcdtls.cluster.Side;
import io.etcdtls.cluster.Url;
import io.etcdtls.etcd.Endpoint;
import io.etcdtls.etcd.Probes;
import io.etcdtls.host.Dialer;
import io.etcdtls.host.Parallel;
import io.etcdtls.pki.Certificate;
import io.etcdtls.pki.GoRelease;
import io.etcdtls.pki.TlsClient;
import io.etcdtls.pki.Verifier;
import java.time.Duration;
import java.time.Instant;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;

/** Dials every URL of a peer as a member would: from its network, with its pair, trusting its CAs. */
record PeerProbe(String from, Dialer dialer, MemberRuntime runtime, Duration deadline) {
    /** @param expected the leaf that the peer must show, if a particular one is expected */
    Link to(Member peer, Optional<Certificate> expected) {
        Verifier verifier = new Verifier(runtime.peerAuthorities(), Instant.now(), GoRelease.LENIENT);
        List<Link> links =
                Parallel.map(peer.peerUrls().stream().filter(Url::network).toList(), url -> {
                    TlsClient.ServerCheck check = chain -> {
                        if (expected.isPresent() && !expected.get().equals(chain.get(0))) {
                            return Optional.of("it still serves another certificate than the one on its disk");
                        }
                        return AutoTls.applies(runtime.settings(), Side.PEER)
                                ? Optional.empty()
                                : TlsClient.verifying(verifier, url.host()).refuse(chain);
                    };
                    return Probes.link(
                            from, peer.label(), new Endpoint(dialer, url, runtime.dialPair(), check), deadline);
                });
        return links.stream()
                .max(Comparator.comparing(Link::state))
                .orElse(new Link(from, peer.label(), Link.State.UNKNOWN, "it has no peer URL on TCP"));
    }
}
