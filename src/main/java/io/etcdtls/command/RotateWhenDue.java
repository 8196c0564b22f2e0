package io.etcdtls.command;

import io.etcdtls.certificates.CertificateTerm;
import io.etcdtls.certificates.DeployedClient;
import io.etcdtls.cluster.Failure;
import io.etcdtls.cluster.Side;
import io.etcdtls.lifecycle.Exit;
import io.etcdtls.lifecycle.Operation;
import io.etcdtls.lifecycle.Proposal;
import io.etcdtls.lifecycle.Reporter;
import io.etcdtls.lifecycle.Session;
import io.etcdtls.pki.CertificateFolder;
import io.etcdtls.planfile.Plan;
import io.etcdtls.survey.Survey;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;

/** A rotation for a timer: it issues and changes nothing until a certificate in use ends within the given time. */
public record RotateWhenDue(Rotate rotation, Duration within) implements Operation {
    @Override
    public String command() {
        return rotation.command();
    }

    @Override
    public Plan plan() {
        return rotation.plan();
    }

    @Override
    public List<CertificateFolder> folders() {
        return rotation.folders();
    }

    @Override
    public Proposal propose(Session session) {
        Survey survey = session.cluster.survey();
        // "Not due" must be known. The rotation says what is in the way.
        if (session.unfinished().isPresent()
                || !survey.usesTls()
                || !survey.unplanned().isEmpty()
                || !everyLeafIsRead(survey)) {
            return new Proposal.Delegate(rotation);
        }
        Optional<String> wait = reasonToWait(
                new EndDates(plan(), survey).all(),
                session.cluster.deployedClients(Optional.of(plan())),
                session.workspace.now(),
                session.reporter);
        wait.ifPresent(session.reporter::result);
        return wait.isPresent() ? new Proposal.Stop(Exit.DONE) : new Proposal.Delegate(rotation);
    }

    /** Empty when the rotation should go ahead. It also counts the certificates that clients hold on their hosts, which may be older than the folder's. */
    Optional<String> reasonToWait(
            List<CertificateTerm> own, List<DeployedClient> clients, Instant now, Reporter reporter) {
        List<CertificateTerm> terms = new ArrayList<>(own);
        clients.stream()
                .filter(DeployedClient::planned)
                .forEach(client -> client.term().ifPresent(terms::add));
        Optional<String> wait = reasonToWait(terms, now, reporter);
        // No renewal mends these, so renewing for them would repeat every night. The timer has to fail instead.
        List<String> troubles = clients.stream()
                .filter(client -> !client.planned())
                .flatMap(client -> client.trouble(now.plus(within)).stream())
                .toList();
        if (wait.isPresent() && !troubles.isEmpty()) {
            throw Failure.refused(
                    plan().file().toString(),
                    "No certificate that a renewal reaches is due, but a client's is due or unknown.",
                    String.join(" ", troubles));
        }
        troubles.forEach(reporter::notice);
        return wait;
    }

    /** The same, by these certificates alone. */
    Optional<String> reasonToWait(List<CertificateTerm> terms, Instant now, Reporter reporter) {
        Instant limit = now.plus(within);
        Optional<CertificateTerm> first = terms.stream().min(Comparator.comparing(CertificateTerm::end));
        if (first.isEmpty()) {
            return Optional.empty();
        }
        if (first.get().end().isAfter(limit)) {
            return Optional.of(
                    "Nothing is due until " + first.get().end().minus(within) + ". The first certificate to end is "
                            + first.get().name() + ", on " + first.get().end() + ".");
        }
        if (rotation.supplied().isPresent()) {
            return Optional.empty();
        }
        Optional<String> endingCa = terms.stream()
                .flatMap(term -> term.authority().stream())
                .filter(ca -> !ca.notAfter().isAfter(limit))
                .findFirst()
                .map(EndDates::limitsRenewals);
        List<CertificateTerm> renewable = terms.stream()
                .filter(term -> !term.end().isAfter(limit) && !term.endsWithItsCa())
                .toList();
        if (renewable.isEmpty()) {
            throw Failure.refused(
                    plan().file().toString(),
                    endingCa.orElseThrow(),
                    EndDates.replaceTheCa(plan(), first.get().end().isBefore(now))
                            + (plan().certificates().folder().signer().isPresent()
                                    ? " If your own CA has a new intermediate, run rotate once without --if-expires-within."
                                    : ""));
        }
        endingCa.ifPresent(reporter::notice);
        if (renewable.stream()
                .anyMatch(term ->
                        Duration.between(term.leaf().notBefore(), term.leaf().notAfter())
                                        .compareTo(within)
                                <= 0)) {
            reporter.notice(
                    "A certificate's whole lifetime is within --if-expires-within, so every run will renew it.");
        }
        return Optional.empty();
    }

    private static boolean everyLeafIsRead(Survey survey) {
        return survey.nodes().stream()
                .allMatch(node -> node.readable()
                        && Arrays.stream(Side.values())
                                .flatMap(side -> node.runtime().credentials(side).pair().stream())
                                .allMatch(pair -> pair.leaf().isPresent()));
    }
}
