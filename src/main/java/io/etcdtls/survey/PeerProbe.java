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
final class PeerProbe {
    private PeerProbe() {}

    /** @param expected the leaf that the peer must show, if a particular one is expected */
    static Link of(LiveMember from, Member peer, Optional<Certificate> expected, Duration deadline) {
        MemberRuntime runtime = from.runtime();
        if (needsRoot(from, peer)) {
            return new Link(from.name(), peer.label(), Link.State.UNKNOWN, "only root can dial as this member does");
        }
        Dialer dialer = from.dialer();
        Verifier verifier = new Verifier(runtime.peerAuthorities(), Instant.now(), GoRelease.LENIENT);
        List<Url> urls = peer.peerUrls().stream().filter(Url::network).toList();
        List<Link> links = Parallel.map(urls, url -> {
            TlsClient.ServerCheck check = chain -> {
                if (expected.isPresent() && !expected.get().equals(chain.get(0))) {
                    return Optional.of("it still serves another certificate than the one on its disk");
                }
                return AutoTls.applies(runtime.settings(), Side.PEER)
                        ? Optional.empty()
                        : TlsClient.verifying(verifier, url.host()).refuse(chain);
            };
            return Probes.link(
                    from.name(), peer.label(), new Endpoint(dialer, url, runtime.dialPair(), check), deadline);
        });
        return links.stream()
                .max(Comparator.comparing(Link::state))
                .orElse(new Link(from.name(), peer.label(), Link.State.UNKNOWN, "it has no peer URL on TCP"));
    }

    /** Whether its network, its settings or the files that it dials with are closed to us. */
    private static boolean needsRoot(LiveMember from, Member peer) {
        MemberRuntime runtime = from.runtime();
        if (runtime.withoutRoot().isEmpty()) {
            return false;
        }
        boolean closed = runtime.dialPair().filter(pair -> !pair.usable()).isPresent()
                || runtime.credentials(Side.PEER)
                        .trust()
                        .filter(file -> !file.seen())
                        .isPresent();
        return runtime.withoutRoot().get().inContainer()
                || !from.deployment().deniedFiles().isEmpty()
                || (closed && peer.securePeer());
    }
}
