package io.etcdtls.lifecycle;

import io.etcdtls.certificates.ApplicationHost;
import io.etcdtls.certificates.ClientPorts;
import io.etcdtls.certificates.EtcdUsers;
import io.etcdtls.certificates.MemberIssuer;
import io.etcdtls.certificates.Revocations;
import io.etcdtls.cluster.Failure;
import io.etcdtls.cluster.HostFile;
import io.etcdtls.cluster.Side;
import io.etcdtls.host.Parallel;
import io.etcdtls.host.Script;
import io.etcdtls.pki.Application;
import io.etcdtls.pki.Authorities;
import io.etcdtls.pki.Certificate;
import io.etcdtls.pki.CertificateFolder;
import io.etcdtls.pki.ClientRecord;
import io.etcdtls.pki.Defect;
import io.etcdtls.pki.FolderIssuer;
import io.etcdtls.pki.Issuer;
import io.etcdtls.pki.Pair;
import io.etcdtls.pki.RevocationList;
import io.etcdtls.planfile.Plan;
import io.etcdtls.planfile.PlannedApplication;
import io.etcdtls.rollout.RunHosts;
import io.etcdtls.survey.Node;
import io.etcdtls.survey.Survey;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;
import java.util.stream.Stream;

/**
 * Keeps the files of the plan's applications current. It goes by what the members show and trust, so one rule serves
 * every run in either direction, and doing it twice changes nothing:
 *
 * <ul>
 *   <li>Before a run, an application gets the least that lets it connect both now and at the end. It can stay like that
 *       however the run ends.
 *   <li>With no run under way, it gets the folder's pair, and loses the CAs that the members have dropped.
 * </ul>
 */
public final class Delivery {
    /**
     * What one host is to get.
     *
     *
     * @param files the names of those that change
     */
    private record Parcel(
            ApplicationHost host,
            ApplicationHost.Found found,
            List<Certificate> authorities,
            Offer offer,
            List<String> files) {
        /** Without what an earlier parcel for the same host brings. */
        Parcel after(Parcel earlier) {
            String caFile = HostFile.name(host.application().caFile());
            boolean sameCas = Set.copyOf(authorities).equals(Set.copyOf(earlier.authorities));
            boolean samePair =
                    offer.preview().chain().equals(earlier.offer.preview().chain());
            return new Parcel(
                    host,
                    new ApplicationHost.Found(found.files(), found.owner(), false),
                    authorities,
                    offer,
                    host.application().files().stream()
                            .map(HostFile::name)
                            .filter(name -> name.equals(caFile) ? !sameCas : !samePair)
                            .toList());
        }

        boolean due() {
            return !files.isEmpty() || found.reloadDue();
        }

        String reload() {
            return host.application().reload();
        }

        String heading() {
            return host.application().name() + " on " + host.place();
        }
    }

    /** A pair that has yet to be issued is asked for only when it is delivered. Until then one like it stands in. */
    private record Offer(Pair preview, Supplier<Pair> pair) {}

    private final Plan plan;
    private final Survey survey;
    private final Instant now;
    private final List<Plan.Certificates> sources;
    private final Map<ApplicationHost, ApplicationHost.Found> hosts = new LinkedHashMap<>();
    private final List<Parcel> parcels = new ArrayList<>();
    // Each of these would leave an application unable to connect.
    private final List<Failure> obstacles = new ArrayList<>();
    // These leave an application with a pair that works, and that nothing renews.
    private final Set<String> remarks = new LinkedHashSet<>();

    private Delivery(Plan plan, Survey survey, Instant now, List<Plan.Certificates> sources) {
        this.plan = plan;
        this.survey = survey;
        this.now = now;
        this.sources = sources;
    }

    /** What the applications lack while the members stay as they are. It only looks. */
    public static Delivery atRest(Plan plan, Survey survey, RunHosts hosts, Instant now) {
        return atRest(plan, survey, present(survey), hosts, now);
    }

    static Delivery atRest(Plan plan, Survey survey, ClientPorts ports, RunHosts hosts, Instant now) {
        Delivery delivery = new Delivery(plan, survey, now, List.of(plan.certificates()));
        delivery.look(hosts, ports);
        delivery.hosts.forEach((host, found) -> delivery.settle(host, found, ports));
        return delivery;
    }

    /**
     * What the applications need before a run, and what would keep them from following it to its end. It only looks.
     *
     * @param end the members' client ports once the run has ended
     * @param sources where pairs and CAs come from; the first is the plan's folder as it will be
     */
    static Ahead ahead(Plan plan, Session session, ClientPorts end, List<Plan.Certificates> sources) {
        Survey survey = session.cluster.survey();
        Delivery before = new Delivery(plan, survey, session.workspace.now(), sources);
        Delivery after = new Delivery(plan, survey, before.now, sources);
        ClientPorts present = present(survey);
        after.look(session.hosts, end);
        before.hosts.putAll(after.hosts);
        after.hosts.forEach((host, found) -> {
            after.settle(host, found, end);
            // Without TLS nobody depends on these files yet, and a migration that is undone should leave none.
            if (present.serveTls()) {
                before.bridge(host, found, present.and(end));
            }
        });
        return new Ahead(before, after);
    }

    /** @param after only a forecast, since the real one goes by a new look */
    record Ahead(Delivery before, Delivery after) {
        void show(Reporter reporter) {
            before.show("Before the first step", reporter);
            Delivery.show(
                    "At the end",
                    after.parcels.stream()
                            .map(last -> before.parcels.stream()
                                    .filter(first -> first.host().equals(last.host()))
                                    .findFirst()
                                    .map(last::after)
                                    .orElse(last)),
                    reporter);
        }
    }

    private static ClientPorts present(Survey survey) {
        return ClientPorts.of(
                survey.readable().stream().map(node -> node.runtime().credentials(Side.CLIENT)));
    }

    /** In the plan's order. */
    private void look(RunHosts connections, ClientPorts ports) {
        List<CompletableFuture<Map.Entry<ApplicationHost, ApplicationHost.Found>>> looks = new ArrayList<>();
        for (PlannedApplication application : ports.serveTls() ? plan.applications() : List.<PlannedApplication>of()) {
            if (isShutOut(application, List.of())) {
                continue;
            }
            application
                    .hosts()
                    .forEach(alias -> looks.add(Parallel.start(() -> {
                        requireOwnFiles(application, alias);
                        ApplicationHost host = new ApplicationHost(
                                application, connections.reach(alias, plan.sudo()), plan.stateFolder());
                        return Map.entry(host, host.look());
                    })));
        }

        for (CompletableFuture<Map.Entry<ApplicationHost, ApplicationHost.Found>> look : looks) {
            try {
                Map.Entry<ApplicationHost, ApplicationHost.Found> seen = Parallel.await(look);
                if (!isShutOut(
                        seen.getKey().application(),
                        List.of(seen.getValue().files().pair()))) {
                    hosts.put(seen.getKey(), seen.getValue());
                }
            } catch (Failure failure) {
                obstacles.add(failure);
            }
        }
    }

    /**
     * Whether it is revoked, and the operator has issued it no pair since. None is issued unasked, since its host may be
     * what leaked. If so, that is remarked.
     */
    private boolean isShutOut(PlannedApplication application, List<Pair> deployed) {
        CertificateFolder folder = plan.certificates().folder();
        RevocationList revoked = new Revocations(folder, survey).all();
        List<Pair> kept = sources.stream()
                .map(source ->
                        Application.named(source.folder(), application.name()).pair())
                .filter(pair -> pair.leaf().isPresent())
                .toList();
        boolean shutOut = kept.isEmpty()
                ? !ClientRecord.of(folder).about(application.name()).revoked().isEmpty()
                        || deployed.stream()
                                .anyMatch(pair -> revoked.listed(pair).isPresent())
                : revoked.listed(kept.get(0)).isPresent();
        if (shutOut) {
            remarks.add(
                    application.name() + " is revoked, so it gets no files. Take it out of the plan's applications, or "
                            + (kept.isEmpty() ? "" : "delete its pair from the folder and ")
                            + "give it a new key: etcdtls certs issue " + plan.options() + " --client "
                            + Script.word(application.name()) + (application.commonName() ? "" : " --no-common-name"));
        }
        return shutOut;
    }

    /** An application's CA file may hold a company's root, and etcd would let in the whole company if it read that. */
    private void requireOwnFiles(PlannedApplication application, String alias) {
        for (Node node : survey.readable()) {
            if (node.location().host().equals(alias)
                    && node.settings().all().keySet().stream()
                            .map(node.settings()::value)
                            .anyMatch(application.files()::contains)) {
                throw Failure.refused(
                        alias + ":" + application.folder(),
                        "The member " + node.name() + " reads a file that " + application.name() + "'s would replace.",
                        "Give the application a folder of its own in the plan.");
            }
        }
    }

    private void settle(ApplicationHost host, ApplicationHost.Found found, ClientPorts ports) {
        Pair deployed = found.files().pair();
        Offer offer;
        try {
            offer = offer(host.application(), sources.get(0).folder(), ports);
        } catch (Failure failure) {
            if (!ports.admit(deployed, now)) {
                obstacles.add(failure);
                return;
            }
            remarks.add(failure.problem() + " It keeps the pair that it has. " + failure.remedy());
            offer = new Offer(deployed, () -> deployed);
        }
        // An older copy of the folder must not undo a renewal. After a rollback the members show the folder's leaves.
        if (ports.admit(deployed, now)
                && deployed.chain()
                        .get(0)
                        .notBefore()
                        .isAfter(offer.preview().chain().get(0).notBefore())
                && survey.readable().stream()
                        .noneMatch(node -> ports.show(sources.get(0).folder().credentials(node.name(), Side.CLIENT)))) {
            offer = new Offer(deployed, () -> deployed);
        }
        if (!host.application().commonName()
                && !offer.preview().chain().get(0).commonName().isEmpty()) {
            remarks.add("The plan wants no common name for "
                    + host.application().name() + ", and its pair has one. " + reissue(offer.preview()));
        }
        add(host, found, caFile(found, ports), offer);
    }

    /** A pair that works throughout stays, and no CA is taken away, so that an undo finds the application ready. */
    private void bridge(ApplicationHost host, ApplicationHost.Found found, ClientPorts ports) {
        Pair deployed = found.files().pair();
        List<Certificate> has = found.files().authorities().certificates();
        List<Certificate> needs = caFile(found, ports);
        List<Certificate> both = Authorities.lacksAny(has, needs) ? Authorities.union(needs, has) : has;
        if (ports.admit(deployed, now)) {
            add(host, found, both, new Offer(deployed, () -> deployed));
            return;
        }
        for (Plan.Certificates source : sources) {
            try {
                add(host, found, both, offer(host.application(), source.folder(), ports));
                return;
            } catch (Failure unfit) {
                // The forecast of the end says whether that matters. If it does not, the application cannot connect
                // today either.
            }
        }
    }

    private List<Certificate> caFile(ApplicationHost.Found found, ClientPorts ports) {
        List<CertificateFolder> folders = sources.stream()
                .filter(source -> !source.onHosts())
                .map(Plan.Certificates::folder)
                .toList();
        return ports.caFile(
                folders.stream()
                        .flatMap(folder -> folder.read("ca", "").certificates().stream())
                        .toList(),
                folders.stream()
                        .flatMap(folder -> Stream.concat(
                                folder.roots().stream(),
                                Application.named(
                                                folder,
                                                found.files().application().name())
                                        .pair()
                                        .chain()
                                        .stream()
                                        .skip(1)))
                        .toList(),
                found.files().authorities().certificates());
    }

    private void add(ApplicationHost host, ApplicationHost.Found found, List<Certificate> authorities, Offer offer) {
        PlannedApplication application = host.application();
        if (authorities.isEmpty()) {
            obstacles.add(Failure.refused(
                    host.place(),
                    "No CA at hand has signed the members' certificates, so " + application.name()
                            + " could not verify them.",
                    "Put that CA into " + sources.get(0).folder().folder().resolve("ca.pem") + "."));
            return;
        }
        Pair deployed = found.files().pair();
        List<String> paths = new ArrayList<>();
        if (!found.guarded()
                || !Set.copyOf(authorities)
                        .equals(Set.copyOf(found.files().authorities().certificates()))) {
            paths.add(application.caFile());
        }
        if (!found.guarded()
                || !deployed.defects().isEmpty()
                || !deployed.chain().equals(offer.preview().chain())) {
            paths.addAll(List.of(application.certificateFile(), application.keyFile()));
        }
        parcels.add(new Parcel(
                host,
                found,
                authorities,
                offer,
                paths.stream().map(HostFile::name).toList()));
    }

    /** The folder's pair, which is issued if it has none. It throws a {@link Failure} unless these ports let it in. */
    private Offer offer(PlannedApplication application, CertificateFolder folder, ClientPorts ports) {
        Pair pair = pairIn(folder, application, true);
        // Git holds no application's key, so a clone has the certificate alone, or with the key of an earlier one.
        Optional<Pair> completed = hosts.values().stream()
                .filter(found -> found.files().application().equals(application))
                .map(found -> new Pair(pair.certificate(), found.files().pair().key()))
                .filter(withHostsKey -> ports.admit(withHostsKey, now))
                .findFirst();
        if (completed.isPresent()) {
            return new Offer(completed.get(), completed::get);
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

    private String reissue(Pair pair) {
        return "To have another issued, move " + pair.certificate().where()
                + " and its key away, and run: etcdtls migrate " + plan.options();
    }

    private Pair pairIn(CertificateFolder folder, PlannedApplication application, boolean preview) {
        String name = application.name();
        Pair kept = Application.named(folder, name).pair();
        if (kept.certificate().present() || kept.key().present()) {
            return kept;
        }
        // Under RBAC the subject decides what a pair may do, so it is carried into a new folder. A host has no say in
        // it.
        Optional<Application> model = sources.stream()
                .map(source -> Application.named(source.folder(), name))
                .filter(found -> found.pair().leaf().isPresent())
                .findFirst();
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

    boolean due() {
        return parcels.stream().anyMatch(Parcel::due);
    }

    /** @param refuses false where the cluster must not wait for an application, which is then only named */
    void check(boolean refuses, Reporter reporter) {
        if (refuses && !obstacles.isEmpty()) {
            throw obstacles.get(0);
        }
        obstacles.forEach(obstacle -> reporter.notice("Going on without " + obstacle.getMessage()));
    }

    void show(String when, Reporter reporter) {
        show(when, parcels.stream(), reporter);
    }

    private static void show(String when, Stream<Parcel> parcels, Reporter reporter) {
        parcels.filter(Parcel::due)
                .forEach(parcel -> reporter.result(when + ", " + parcel.heading()
                        + (parcel.files().isEmpty() ? " keeps its files" : " gets " + String.join(", ", parcel.files()))
                        + (parcel.reload().isEmpty() ? "." : " and is reloaded with: " + parcel.reload())));
    }

    /** One host at a time, and none after a failure: a reload that breaks one host must not break them all. */
    void carryOut(Reporter reporter) {
        Set<String> users = new HashSet<>();
        for (Parcel parcel : parcels) {
            if (parcel.due()) {
                if (!parcel.files().isEmpty()) {
                    Pair pair = parcel.offer().pair().get();
                    reporter.applicationChanged();
                    parcel.host().put(parcel.authorities(), pair, parcel.found().owner());
                    pair.leaf()
                            .map(Certificate::commonName)
                            .filter(users::add)
                            .flatMap(user -> EtcdUsers.advice(survey, user))
                            .ifPresent(reporter::notice);
                } else {
                    // The reload puts an earlier delivery into effect.
                    reporter.applicationChanged();
                }
                parcel.host().reload();
                reporter.notice(parcel.heading()
                        + (parcel.files().isEmpty()
                                ? " had its files already"
                                : " got " + String.join(", ", parcel.files()))
                        + (parcel.reload().isEmpty() ? "." : " and was reloaded."));
            }
        }
    }

    /** What is left to deliver, each with this command unless something stands in its way. */
    public List<Difference> differences(Optional<String> command) {
        return Stream.of(
                        parcels.stream()
                                .filter(Parcel::due)
                                .map(parcel -> new Difference(
                                        parcel.heading()
                                                + (parcel.files().isEmpty()
                                                        ? " has not been reloaded since its files changed."
                                                        : " is not current: " + String.join(", ", parcel.files())
                                                                + "."),
                                        obstacles.isEmpty() ? command : Optional.empty())),
                        Stream.concat(obstacles.stream().map(Failure::getMessage), remarks.stream())
                                .distinct()
                                .map(text -> new Difference(text, Optional.empty())))
                .flatMap(differences -> differences)
                .toList();
    }
}
