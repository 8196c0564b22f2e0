package io.etcdtls.command;

import io.etcdtls.audit.Audit;
import io.etcdtls.audit.CertificateOwner;
import io.etcdtls.audit.Finding;
import io.etcdtls.audit.FindingId;
import io.etcdtls.certificates.Applications;
import io.etcdtls.certificates.CertificateTerm;
import io.etcdtls.cluster.Side;
import io.etcdtls.pki.Application;
import io.etcdtls.pki.Certificate;
import io.etcdtls.pki.Credentials;
import io.etcdtls.pki.Pair;
import io.etcdtls.pki.Verifier;
import io.etcdtls.planfile.Plan;
import io.etcdtls.survey.Node;
import io.etcdtls.survey.Supply;
import io.etcdtls.survey.Survey;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** When a cluster's certificates end, and which command helps where a renewal cannot. */
record EndDates(Plan plan, Survey survey) {
    /** Only what a renewal replaces, or it would be due again the next night. */
    List<CertificateTerm> all() {
        List<CertificateTerm> terms = new ArrayList<>(ofMembers(Supply.NONE));
        for (Node node : survey.readable()) {
            node.kubeadm()
                    .ifPresent(kept -> kept.clients()
                            .forEach((client, pair) -> CertificateTerm.of(
                                            node.name() + "'s " + client.name(),
                                            pair,
                                            kept.authority().chain())
                                    .ifPresent(terms::add)));
        }
        Pair authority = Renewal.authority(plan, survey);
        Stream.concat(
                        Stream.of(plan.certificates().folder().client()),
                        new Applications(plan, survey)
                                .renewableBy(authority).stream().map(Application::pair))
                .forEach(pair -> CertificateTerm.of(pair.certificate().where(), pair, authority.chain())
                        .ifPresent(terms::add));
        return terms;
    }

    /** The members' own, with the supplied ones in their place. */
    List<CertificateTerm> ofMembers(Supply supply) {
        List<CertificateTerm> terms = new ArrayList<>();
        for (Node node : survey.readable()) {
            for (Side side : Side.values()) {
                Credentials credentials = supply.orPresent(node, side);
                credentials
                        .pair()
                        .flatMap(pair -> CertificateTerm.of(
                                node.name() + "'s on the " + side.label() + " port", pair, credentials.authorities()))
                        .ifPresent(terms::add);
            }
        }
        return terms;
    }

    /** An error for each member that shows an expired certificate. A rotation needs a whole cluster, so each names a rescue. */
    Audit expired() {
        return new Audit(survey.readable().stream()
                .flatMap(node -> Arrays.stream(Side.values())
                        .filter(side -> survey.inUse(node, side) && node.expired(side))
                        .limit(1)
                        .map(side -> CertificateOwner.advising(expired(node, node.credentials(side)), survey)))
                .toList());
    }

    private Finding expired(Node node, Credentials shown) {
        Verifier verifier = node.verifier(shown.authorities());
        Optional<Certificate> endedCa =
                verifier.firstCaToEnd(shown.chain()).filter(ca -> verifier.now().isAfter(ca.notAfter()));
        return new Finding(
                FindingId.CERT_VALIDITY,
                Finding.Severity.ERROR,
                node.name(),
                shown.pair().orElseThrow().certificate().where(),
                endedCa.map(ca -> "Its CA " + ca.subject()).orElse("This certificate") + " expired on "
                        + endedCa.orElse(shown.chain().get(0)).notAfter()
                        + ", so new connections fail and no step of a rotation could be checked.",
                endedCa.isPresent()
                        ? replaceTheCa(plan, true)
                        : "Renew it with \"etcdtls rescue " + plan.options()
                                + (Rescue.needsDowntime(survey) ? " --allow-downtime" : "") + "\".");
    }

    /** An error if these renewed certificates would gain nothing, because it is their CA that ends. */
    Audit inVain(Supply renewed, Instant now) {
        List<CertificateTerm> present = all();
        List<CertificateTerm> next = ofMembers(renewed);
        boolean noLater = present.stream().allMatch(CertificateTerm::endsWithItsCa)
                && next.stream()
                        .allMatch(term ->
                                present.stream().anyMatch(earlier -> !term.end().isAfter(earlier.end())));
        // An outside CA may use brief intermediates as a matter of course, so only the dates of its leaves count.
        boolean outside = plan.certificates().folder().signer().isPresent();
        return new Audit(next.stream()
                .flatMap(term -> term.authority().stream())
                .min(Comparator.comparing(Certificate::notAfter))
                .filter(ca -> noLater || (!outside && ca.notAfter().isBefore(now.plus(Verifier.SOON))))
                .map(ca -> new Finding(
                        FindingId.CERT_VALIDITY,
                        Finding.Severity.ERROR,
                        "",
                        plan.certificates().folder().folder().toString(),
                        limitsRenewals(ca),
                        replaceTheCa(plan, ca.notAfter().isBefore(now))))
                .stream()
                .toList());
    }

    /** One of the CAs above these certificates that ends before the limit. */
    static Optional<Certificate> caEndingBefore(Instant limit, List<CertificateTerm> terms) {
        return terms.stream()
                .flatMap(term -> term.authority().stream())
                .filter(ca -> ca.notAfter().isBefore(limit))
                .findFirst();
    }

    static String limitsRenewals(Certificate ca) {
        return "The CA " + ca.subject() + " ends on " + ca.notAfter() + ", and no renewal under it can last longer.";
    }

    /** The remedy for a CA that is ending, or has ended. */
    static String replaceTheCa(Plan plan, boolean ended) {

        if (ended) {
            return "Replace the CA with \"etcdtls rescue " + plan.options() + " --new-ca --allow-downtime\".";
        }
        return plan.certificates().folder().signer().isPresent()
                ? "Put your CA's next certificate into a new folder as ca.pem, and run \"etcdtls rotate "
                        + plan.options() + " --certs DIR\"."
                : "Move to a new CA with \"etcdtls rotate " + plan.options() + " --new-ca\".";
    }
}
