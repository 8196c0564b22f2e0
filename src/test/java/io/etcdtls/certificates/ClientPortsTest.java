package io.etcdtls.certificates;

import static org.assertj.core.api.Assertions.assertThat;

import io.etcdtls.pki.Certificate;
import io.etcdtls.pki.Credentials;
import io.etcdtls.pki.Issuer;
import io.etcdtls.pki.Pair;
import io.etcdtls.pki.PemFile;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class ClientPortsTest {
    private final Instant now = Instant.now();
    private final Issuer issuer = new Issuer(Optional.empty(), now);
    private final Pair old = issuer.authority("old");
    private final Pair next = issuer.authority("next");

    private Pair leaf(String profile, Pair authority) {
        return issuer.leaf(new Issuer.Subject(profile, "leaf", List.of()), authority);
    }

    private static List<Certificate> cas(Pair... authorities) {
        return Stream.of(authorities)
                .flatMap(authority -> authority.chain().stream())
                .toList();
    }

    private ClientPorts showing(Pair authority, List<Certificate> trusted) {
        return ClientPorts.of(Stream.of(Credentials.of(leaf("server", authority), PemFile.of("ca.pem", trusted))));
    }

    @Test
    void aChangeOfCaTakesBothCasAndTheOldPair() {
        ClientPorts end = showing(next, cas(old, next));
        ClientPorts throughout = showing(old, cas(old)).and(end);
        assertThat(throughout.caFile(cas(next), List.of(), List.of()))
                .containsExactlyInAnyOrderElementsOf(cas(old, next));
        assertThat(throughout.admit(leaf("client", old), now)).isTrue();
        assertThat(throughout.admit(leaf("client", next), now)).isFalse();
        assertThat(end.admit(leaf("client", next), now)).isTrue();
        assertThat(end.admit(leaf("client", next), now.plus(Duration.ofDays(36500))))
                .isFalse();
    }

    @Test
    void theOldCaLeavesWithTheDropAndNoOlderFolderBringsItBack() {
        assertThat(showing(next, cas(old, next)).caFile(cas(next), List.of(), cas(old, next)))
                .hasSize(2);
        assertThat(showing(next, cas(next)).caFile(cas(next), List.of(), cas(old, next)))
                .isEqualTo(cas(next));
        assertThat(showing(next, cas(next)).caFile(cas(old), List.of(), cas(next)))
                .isEqualTo(cas(next));
    }

    @Test
    void aCaThatOnlyVouchesForClientsIsNotHandedOut() {
        assertThat(showing(next, cas(old, next)).caFile(cas(next), List.of(), List.of()))
                .isEqualTo(cas(next));
    }

    @Test
    void theRootAboveAnIntermediateIsAddedForOpenssl() {
        Pair root = issuer.authority("root");
        Certificate intermediate = issuer.crossSign(next.chain().get(0), root, now.plus(Duration.ofDays(1)));
        assertThat(showing(next, List.of(intermediate)).caFile(List.of(intermediate), cas(old, root), List.of()))
                .containsExactly(intermediate, root.chain().get(0));
    }
}
