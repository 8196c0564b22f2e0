package io.etcdtls.lifecycle;

import io.etcdtls.certificates.ApplicationHost;
import io.etcdtls.certificates.ClientPorts;
import io.etcdtls.certificates.MemberIssuer;
import io.etcdtls.certificates.Revocations;
import io.etcdtls.cluster.Failure;
import io.etcdtls.host.Script;
import io.etcdtls.pki.Application;
import io.etcdtls.pki.CertificateFolder;
import io.etcdtls.pki.ClientRecord;
import io.etcdtls.pki.Defect;
import io.etcdtls.pki.FolderIssuer;
import io.etcdtls.pki.Issuer;
import io.etcdtls.pki.Pair;
import io.etcdtls.pki.RevocationList;
import io.etcdtls.planfile.Plan;
import io.etcdtls.planfile.PlannedApplication;
import io.etcdtls.survey.Survey;
import java.time.Instant;
import java.util.Collection;
import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Finds the pair that an application is to get, and issues one where the folder has none. */
final class ApplicationPairs {
    /** A pair that has yet to be issued is asked for only when it is delivered. Until then one like it stands in. */
    record Offer(Pair preview, Supplier<Pair> pair) {
        static Offer of(Pair ready) {
            return new Offer(ready, () -> ready);
        }
    }

    private final Plan plan;
    private final Survey survey;
    private final Instant now;
    private final List<Plan.Certificates> sources;
    private @Nullable RevocationList revoked;

    ApplicationPairs(Plan plan, Survey survey, Instant now, List<Plan.Certificates> sources) {
        this.plan = plan;
        this.survey = survey;
        this.now = now;
        this.sources = sources;
    }

    /**
     * Why it gets no files, if it is revoked and the operator has issued it no pair since. None is issued unasked, since
     * its host may be what leaked.
     */
    Optional<String> shutOut(PlannedApplication application, List<Pair> deployed) {
        Optional<Pair> kept = kept(application).map(Application::pair);
        boolean shutOut = kept.isPresent()
                ? isRevoked(kept.get())
                : !ClientRecord.of(plan.certificates().folder())
                                .about(application.name())
                                .revoked()
                                .isEmpty()
                        || deployed.stream().anyMatch(this::isRevoked);
        if (!shutOut) {
            return Optional.empty();
        }
        return Optional.of(
                application.name() + " is revoked, so it gets no files. Take it out of the plan's applications, or "
                        + (kept.isEmpty() ? "" : "delete its pair from the folder and ")
                        + "give it a new key: etcdtls certs issue " + plan.options() + " --client "
                        + Script.word(application.name()) + (application.commonName() ? "" : " --no-common-name"));
    }

    private boolean isRevoked(Pair pair) {
        if (revoked == null) {
            revoked = new Revocations(plan.certificates().folder(), survey).all();
        }
        return revoked.listed(pair).isPresent();
    }

    /** From the first source that has a certificate for it. */
    private Optional<Application> kept(PlannedApplication application) {
        return sources.stream()
                .map(source -> Application.named(source.folder(), application.name()))
                .filter(found -> found.pair().leaf().isPresent())
                .findFirst();
    }

    /**
     * The folder's pair, which is issued if it has none. It throws a {@link Failure} unless these ports let it in.
     *
     * @param hosts what the applications' hosts hold
     */
    Offer offer(
            PlannedApplication application,
            CertificateFolder folder,
            ClientPorts ports,
            Collection<ApplicationHost.Found> hosts) {
        Pair pair = pairIn(folder, application, true);
        // Git holds no application's key, so a clone has the certificate alone, or with the key of an earlier one.
        Optional<Pair> completed = hosts.stream()
                .filter(found -> found.files().application().equals(application))
                .map(found -> new Pair(pair.certificate(), found.files().pair().key()))
                .filter(withHostsKey -> ports.admit(withHostsKey, now))
                .findFirst();
        if (completed.isPresent()) {
            return Offer.of(completed.get());
        }
        if (!ports.admit(pair, now)) {
            throw Failure.refused(
                    pair.certificate().where(),
                    "The members would not let " + application.name() + " in with the pair in " + folder.folder() + ". "
                            + pair.defects().stream()
                                    .map(Defect::message)
                                    .findFirst()
                                    .orElse(
                                            "It has expired, is not for clients, or is from a CA that they do not trust."),
                    reissue(pair));
        }
        return new Offer(pair, () -> pairIn(folder, application, false));
    }

    String reissue(Pair pair) {
        return "To have another issued, move " + pair.certificate().where()
                + " and its key away, and run: etcdtls migrate " + plan.options();
    }

    private Pair pairIn(CertificateFolder folder, PlannedApplication application, boolean preview) {
        String name = application.name();
        Pair kept = Application.named(folder, name).pair();
        if (kept.certificate().present() || kept.key().present()) {
            return kept;
        }
        // Under RBAC the subject decides what a pair may do, so it is carried into a new folder. A host has no say.
        Optional<Application> model = kept(application);
        try {
            return Application.named(
                            FolderIssuer.fill(folder, new Issuer(Optional.empty(), now), preview, issuer -> {
                                        Optional<Pair> borrowed = new MemberIssuer(survey, folder).hostsCa();
                                        Pair signer = borrowed.orElseGet(issuer::authority);
                                        String user = application.commonName() ? name : "";
                                        if (model.isPresent()
                                                && (folder.signer().isPresent() || signer.usable())) {
                                            issuer.renew(List.of(model.get()), signer);
                                        } else {
                                            borrowed.ifPresentOrElse(
                                                    ca -> issuer.client(name, user, ca),
                                                    () -> issuer.client(name, user, false));
                                        }
                                    })
                                    .folder(),
                            name)
                    .pair();
        } catch (Failure failure) {
            throw failure.after(name + " has no pair in " + folder.folder() + ", and none can be issued.");
        }
    }
}
