package io.etcdtls.command;

import io.etcdtls.cluster.Side;
import io.etcdtls.pki.Certificate;
import io.etcdtls.pki.CertificateFolder;
import io.etcdtls.survey.Survey;
import java.time.Instant;
import java.util.Arrays;
import java.util.Optional;
import java.util.stream.Stream;

/** Whether a rescue issues the certificates again before it repairs anything, and how. */
record RescueRenewal(Rescue rescue, Survey survey, Instant now) {
    /** Empty if the rescue's certificates are taken as they are. */
    Optional<Renewal> needed() {
        return switch (rescue.ca()) {
            case KEPT -> leavesHaveEnded() ? Optional.of(Renewal.BY_HAND) : Optional.empty();
            case GIVEN -> Optional.empty();
            case NEW -> Optional.of(caHasEnded() ? Renewal.UNDER_A_NEW_CA : Renewal.AFRESH);
        };
    }

    /** With the members sound, the clients' pairs that have expired take only an ordinary renewal. */
    boolean leftToARotation() {
        return !rescue.newCa()
                && rescue.hasPlanFile()
                && mayRenew()
                && new EndDates(rescue.plan(), survey)
                        .all().stream().anyMatch(term -> term.end().isBefore(now));
    }

    /** Whether the folder's own leaves have expired under a CA that can still sign. */
    private boolean leavesHaveEnded() {
        CertificateFolder folder = rescue.certificates().folder();

        Stream<Certificate> members = survey.readable().stream()
                .flatMap(node -> Arrays.stream(Side.values())
                        .flatMap(side -> folder.credentials(node.name(), side).chain().stream()
                                .limit(1)));
        return mayRenew()
                && Stream.of(Renewal.authority(rescue.plan(), survey), folder.authority(Side.PEER))
                        .flatMap(ca -> ca.leaf().stream())
                        .allMatch(ca -> ca.notAfter().isAfter(now))
                && Stream.concat(members, folder.client().leaf().stream())
                        .anyMatch(leaf -> leaf.notAfter().isBefore(now));
    }

    /** A folder that is named with --certs is taken as it is, and so are certificates that lie on the hosts. */
    private boolean mayRenew() {
        return rescue.certificates().equals(rescue.plan().certificates())
                && (rescue.certificates().issue() || rescue.hasPlanFile())
                && !rescue.certificates().onHosts()
                && Renewal.canSign(rescue.plan(), survey);
    }

    /** Certificates that worked until their CA ended are a good model for the new ones. Those of a change by hand may be its fault. */
    private boolean caHasEnded() {
        return rescue.hasPlanFile()
                && survey.readable().stream()
                        .anyMatch(node -> Arrays.stream(Side.values())
                                .map(node.runtime()::credentials)
                                .anyMatch(
                                        own -> node.verifier(own.authorities()).caHasExpired(own.chain())));
    }
}
