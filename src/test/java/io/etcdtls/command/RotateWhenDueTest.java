package io.etcdtls.command;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.etcdtls.certificates.CertificateTerm;
import io.etcdtls.certificates.DeployedClient;
import io.etcdtls.cluster.Failure;
import io.etcdtls.lifecycle.Reporter;
import io.etcdtls.pki.Credentials;
import io.etcdtls.pki.Issuer;
import io.etcdtls.pki.Pair;
import io.etcdtls.pki.PemFile;
import io.etcdtls.planfile.Plan;
import io.etcdtls.planfile.PlanReader;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import org.junit.jupiter.api.Test;

class RotateWhenDueTest {
    private static final Instant START = Instant.parse("2030-01-01T00:00:00Z");
    private static final Pair CA = new Issuer(Optional.empty(), START).authority("ca");

    /** The CA ends on day 3650, and a leaf after 730 days or with the CA. */
    private static Optional<String> reasonToWait(int issuedOn, int today) {
        Plan plan = PlanReader.parse(
                Path.of("plan.yaml"), "version: 1\ncluster-id: \"1\"\nmembers: [{name: a, host: a}]\n");
        Pair leaf = new Issuer(Optional.empty(), START.plus(Duration.ofDays(issuedOn)))
                .leaf(new Issuer.Subject("peer", "a", List.of()), CA);
        return new RotateWhenDue(new Rotate(plan, Optional.empty(), false), Duration.ofDays(30))
                .reasonToWait(
                        CertificateTerm.of("a", leaf, CA.chain()).stream().toList(),
                        START.plus(Duration.ofDays(today)),
                        Reporter.SILENT);
    }

    @Test
    void waitsUntilTheDayThatItNames() {
        assertThat(reasonToWait(0, 699).orElseThrow()).contains("until 2031-12-02");
        assertThat(reasonToWait(0, 700)).isEmpty();
    }

    @Test
    void underAnEndingCaItRenewsOnceAndThenRefuses() {
        assertThat(reasonToWait(2910, 3625)).isEmpty();
        assertThatThrownBy(() -> reasonToWait(3625, 3626))
                .isInstanceOf(Failure.class)
                .hasMessageContaining("no renewal under it can last longer");
    }

    /** The members' certificates are new on day 705, and the client's file is from day 0. */
    private static Optional<String> withClient(boolean planned, boolean readable) {
        Plan plan = PlanReader.parse(
                Path.of("plan.yaml"), "version: 1\ncluster-id: \"1\"\nmembers: [{name: a, host: a}]\n");
        Instant now = START.plus(Duration.ofDays(705));
        Issuer.Subject subject = new Issuer.Subject("client", "a", List.of());
        Pair pair = readable
                ? new Issuer(Optional.empty(), START).leaf(subject, CA)
                : new Pair(PemFile.unreadable("/etc/a.pem", "it does not exist"), PemFile.unseen(""));
        return new RotateWhenDue(new Rotate(plan, Optional.empty(), false), Duration.ofDays(30))
                .reasonToWait(
                        CertificateTerm.of("a", new Issuer(Optional.empty(), now).leaf(subject, CA), CA.chain())
                                .stream()
                                .toList(),
                        List.of(new DeployedClient("patroni", "db1", planned, Credentials.of(pair, CA.certificate()))),
                        now,
                        Reporter.SILENT);
    }

    @Test
    void aDeployedCertificateIsDueAndOneThatNoRenewalReachesFailsTheTimer() {
        assertThat(withClient(true, true)).isEmpty();
        assertThatThrownBy(() -> withClient(false, true)).hasMessageContaining("no run replaces it");
        assertThatThrownBy(() -> withClient(false, false)).hasMessageContaining("/etc/a.pem of patroni cannot be read");
        // A listed application's missing file needs no renewal, since the delivery that follows puts it back.
        assertThat(withClient(true, false)).isPresent();
    }
}
