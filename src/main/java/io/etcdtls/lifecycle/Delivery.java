package io.etcdtls.lifecycle;

import io.etcdtls.certificates.ApplicationHost;
import io.etcdtls.certificates.ClientPorts;
import io.etcdtls.certificates.EtcdUsers;
import io.etcdtls.cluster.Failure;
import io.etcdtls.cluster.Side;
import io.etcdtls.host.Parallel;
import io.etcdtls.lifecycle.ApplicationPairs.Offer;
import io.etcdtls.pki.Application;
import io.etcdtls.pki.Authorities;
import io.etcdtls.pki.Certificate;
import io.etcdtls.pki.CertificateFolder;
import io.etcdtls.pki.Pair;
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

    private final Plan plan;
    private final Survey survey;
    private final Instant now;
    private final List<Plan.Certificates> sources;
    private final ApplicationPairs pairs;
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
        this.pairs = new ApplicationPairs(plan, survey, now, sources);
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
            for (Parcel last : after.parcels) {
                Parcel rest = before.parcels.stream()
                        .filter(first -> first.host().equals(last.host()))
                        .findFirst()
                        .map(last::after)
                        .orElse(last);
                if (rest.due()) {
                    reporter.result("At the end, " + rest.forecast());
                }
            }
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

    /** If it is, that is remarked. */
    private boolean isShutOut(PlannedApplication application, List<Pair> deployed) {
        Optional<String> reason = pairs.shutOut(application, deployed);
        reason.ifPresent(remarks::add);
        return reason.isPresent();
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
            offer = pairs.offer(host.application(), sources.get(0).folder(), ports, hosts.values());
        } catch (Failure failure) {
            if (!ports.admit(deployed, now)) {
                obstacles.add(failure);
                return;
            }
            remarks.add(failure.problem() + " It keeps the pair that it has. " + failure.remedy());
            offer = Offer.of(deployed);
        }
        // An older copy of the folder must not undo a renewal. After a rollback the members show the folder's leaves.
        if (ports.admit(deployed, now)
                && deployed.chain()
                        .get(0)
                        .notBefore()
                        .isAfter(offer.preview().chain().get(0).notBefore())
                && survey.readable().stream()
                        .noneMatch(node -> ports.show(sources.get(0).folder().credentials(node.name(), Side.CLIENT)))) {
            offer = Offer.of(deployed);
        }
        if (!host.application().commonName()
                && !offer.preview().chain().get(0).commonName().isEmpty()) {
            remarks.add("The plan wants no common name for "
                    + host.application().name() + ", and its pair has one. " + pairs.reissue(offer.preview()));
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
            add(host, found, both, Offer.of(deployed));
            return;
        }
        for (Plan.Certificates source : sources) {
            try {
                add(host, found, both, pairs.offer(host.application(), source.folder(), ports, hosts.values()));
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
        parcels.add(Parcel.of(host, found, authorities, offer));
    }

    boolean due() {
        return !dueParcels().isEmpty();
    }

    private List<Parcel> dueParcels() {
        return parcels.stream().filter(Parcel::due).toList();
    }

    /** @param refuses false where the cluster must not wait for an application, which is then only named */
    void check(boolean refuses, Reporter reporter) {
        if (refuses && !obstacles.isEmpty()) {
            throw obstacles.get(0);
        }
        obstacles.forEach(obstacle -> reporter.notice("Going on without " + obstacle.getMessage()));
    }

    void show(String when, Reporter reporter) {
        dueParcels().forEach(parcel -> reporter.result(when + ", " + parcel.forecast()));
    }

    /** One host at a time, and none after a failure: a reload that breaks one host must not break them all. */
    void carryOut(Reporter reporter) {
        Set<String> users = new HashSet<>();
        for (Parcel parcel : dueParcels()) {
            if (parcel.files().isEmpty()) {
                // The reload puts an earlier delivery into effect.
                reporter.applicationChanged();
            } else {
                Pair pair = parcel.offer().pair().get();
                reporter.applicationChanged();
                parcel.host().put(parcel.authorities(), pair, parcel.found().owner());
                pair.leaf()
                        .map(Certificate::commonName)
                        .filter(users::add)
                        .flatMap(user -> EtcdUsers.advice(survey, user))
                        .ifPresent(reporter::notice);
            }
            parcel.host().reload();
            reporter.notice(parcel.receipt());
        }
    }

    /** What is left to deliver, each with this command unless something stands in its way. */
    public List<Difference> differences(Optional<String> command) {
        Optional<String> next = obstacles.isEmpty() ? command : Optional.empty();
        return Stream.concat(
                        dueParcels().stream().map(parcel -> new Difference(parcel.reason(), next)),
                        Stream.concat(obstacles.stream().map(Failure::getMessage), remarks.stream())
                                .distinct()
                                .map(text -> new Difference(text, Optional.empty())))
                .toList();
    }
}
