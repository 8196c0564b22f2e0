package io.etcdtls.command;

import io.etcdtls.certificates.Applications;
import io.etcdtls.certificates.FolderOwner;
import io.etcdtls.certificates.MemberIssuer;
import io.etcdtls.certificates.MemberNames;
import io.etcdtls.certificates.kubeadm.KubeadmSubjects;
import io.etcdtls.cluster.Side;
import io.etcdtls.lifecycle.Session;
import io.etcdtls.machine.Run;
import io.etcdtls.pki.Application;
import io.etcdtls.pki.Authorities;
import io.etcdtls.pki.Certificate;
import io.etcdtls.pki.CertificateFolder;
import io.etcdtls.pki.EarlierFiles;
import io.etcdtls.pki.FolderIssuer;
import io.etcdtls.pki.Issuer;
import io.etcdtls.pki.Pair;
import io.etcdtls.pki.Replacement;
import io.etcdtls.planfile.Plan;
import io.etcdtls.survey.Addressing;
import io.etcdtls.survey.Node;
import io.etcdtls.survey.Survey;
import java.time.Instant;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/** Issues every pair of a cluster again, each with the profile that it has now. */
public enum Renewal {
    /** Under the same CA. A lifetime so short that the new leaf would be due at once is lengthened. */
    BY_HAND,
    /** Under the same CA, and with the same lifetimes, since the timer comes back in time for short ones. */
    BY_TIMER,
    /** Under CAs that are made for it. */
    UNDER_A_NEW_CA,
    /** The same, with the members' pairs made from the profiles, since those in use may be what broke the cluster. */
    AFRESH;

    /** In memory. The plan's folder gets the new files once their run has ended. */
    Plan.Certificates issue(Plan plan, Session session) {
        Survey survey = session.cluster.survey();
        CertificateFolder present = plan.certificates().folder();
        Optional<Pair> borrowed = KubeadmSubjects.signer(survey, present);
        if (borrowed.isEmpty() && plan.certificates().issue()) {
            FolderOwner.require(present, survey);
        }
        boolean newCa = this == UNDER_A_NEW_CA || this == AFRESH;
        boolean keepsCa = !newCa
                && borrowed.map(own -> Authorities.without(
                                        own.chain().subList(0, 1),
                                        present.read("ca", "").certificates())
                                .isEmpty())
                        .orElse(true);
        Replacement replacement = new Replacement(
                newCa ? present.signedBy(Optional.empty()) : present,
                survey.readable().stream().map(Node::name).toList(),
                plan.certificates().onHosts(),
                keepsCa,
                issuer(survey, session.workspace.now()),
                session.consent.dryRun(),
                issuer -> fill(issuer, plan, survey, newCa));
        session.preflight.issued().replace(replacement, session.consent.dryRun(), newCa);
        return new Plan.Certificates(replacement.folder(), plan.certificates().issue(), false);
    }

    private Issuer issuer(Survey survey, Instant now) {
        return switch (this) {
            case BY_HAND -> Issuer.renewingToLast(now, List.of());
            case BY_TIMER -> Issuer.renewing(now);
            case UNDER_A_NEW_CA, AFRESH ->
                Issuer.renewingToLast(
                        now,
                        survey.readable().stream()
                                .flatMap(node -> Arrays.stream(Side.values()).map(node.runtime()::credentials))
                                .flatMap(inUse ->
                                        Stream.concat(inUse.chain().stream().skip(1), inUse.authorities().stream()))
                                .toList());
        };
    }

    private void fill(FolderIssuer issuer, Plan plan, Survey survey, boolean newCa) {
        CertificateFolder present = plan.certificates().folder();
        List<FolderIssuer.Successor> successors = KubeadmSubjects.of(survey, plan.addressing());
        Pair authority = authority(plan, survey);
        if (!newCa && KubeadmSubjects.signer(survey, present).isPresent()) {
            issuer.issueSuccessors(successors, authority, present.client().leaf());
        } else {
            if (newCa) {
                issuer.issueAuthorities(successors.isEmpty());
            }
            issuer.issueOperator(present.client().leaf());
            if (this == AFRESH) {
                new MemberIssuer(survey, present).issue(issuer, true, plan.addressing());
            } else if (successors.isEmpty()) {
                survey.readable().forEach(node -> renew(issuer, survey, node, plan.addressing()));
            } else {
                issuer.issueSuccessors(successors);
            }
        }
        // An older copy of the plan may name a CA that was dropped, and a new CA must not let its applications back in.
        List<Application> applications = new Applications(plan, survey)
                .renewableBy(authority).stream()
                        .filter(application -> !newCa || admitted(application, survey))
                        .toList();
        issuer.renew(applications, newCa ? issuer.authority() : authority);
        FolderOwner.claim(present, survey, issuer);
    }

    private static boolean admitted(Application application, Survey survey) {
        return survey.readable().stream()
                .map(node -> node.runtime().credentials(Side.CLIENT).authorities())
                .anyMatch(trusted -> trusted.isEmpty() || application.isUnder(trusted));
    }

    /** Whether the CAs' keys, or a sign command, are at hand for a renewal under the same CA. */
    static boolean canSign(Plan plan, Survey survey) {
        return plan.certificates().folder().signer().isPresent()
                || authority(plan, survey).defects().isEmpty();
    }

    /** The CA that a renewal issues the clients' pairs under. */
    static Pair authority(Plan plan, Survey survey) {
        CertificateFolder folder = plan.certificates().folder();
        return KubeadmSubjects.signer(survey, folder).orElseGet(() -> folder.authority(Side.CLIENT));
    }

    private static void renew(FolderIssuer issuer, Survey survey, Node node, Addressing planned) {
        Map<Side, Certificate> present = MemberNames.leaves(node);
        issuer.issueMember(MemberNames.of(survey, node, planned, present), present);
    }

    /** The plan with the certificates that its folder held before the first of these runs to change it. */
    static Plan before(Plan plan, Stream<Run> runs) {
        return runs.flatMap(run -> EarlierFiles.of(plan.certificates().folder(), run.id()).stream())
                .findFirst()
                .map(files -> plan.with(new Plan.Certificates(files.before(), false, false)))
                .orElse(plan);
    }
}
