package io.etcdtls.lifecycle;

import io.etcdtls.certificates.DeployedClient;
import io.etcdtls.certificates.DeployedFiles;
import io.etcdtls.clients.ClientChange;
import io.etcdtls.clients.ClientHelp;
import io.etcdtls.cluster.Failure;
import io.etcdtls.cluster.Link;
import io.etcdtls.cluster.Member;
import io.etcdtls.cluster.Side;
import io.etcdtls.cluster.Url;
import io.etcdtls.host.Parallel;
import io.etcdtls.pki.Certificate;
import io.etcdtls.pki.CertificateFolder;
import io.etcdtls.pki.Credentials;
import io.etcdtls.pki.Pair;
import io.etcdtls.planfile.Plan;
import io.etcdtls.planfile.PlannedApplication;
import io.etcdtls.rollout.LiveHosts;
import io.etcdtls.rollout.RunHosts;
import io.etcdtls.survey.Admissions;
import io.etcdtls.survey.ApiServer;
import io.etcdtls.survey.ApiServers;
import io.etcdtls.survey.CaCopy;
import io.etcdtls.survey.ClientList;
import io.etcdtls.survey.ClientSetup;
import io.etcdtls.survey.ClientSetups;
import io.etcdtls.survey.ClientWatch;
import io.etcdtls.survey.ClusterHosts;
import io.etcdtls.survey.LiveMember;
import io.etcdtls.survey.NextStart;
import io.etcdtls.survey.Node;
import io.etcdtls.survey.ServedLeaves;
import io.etcdtls.survey.Supply;
import io.etcdtls.survey.Survey;
import io.etcdtls.survey.Surveyor;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A real cluster. */
public final class LiveCluster implements ConnectedCluster {
    private final ClusterHosts clusterHosts;
    private @Nullable CompletableFuture<Survey> survey;

    public LiveCluster(ClusterHosts clusterHosts) {
        this.clusterHosts = clusterHosts;
    }

    public List<LiveMember> members() {
        return clusterHosts.members();
    }

    @Override
    public void beginSurvey() {
        if (survey == null) {
            survey = Parallel.start(new Surveyor(clusterHosts)::survey);
        }
    }

    @Override
    public Survey survey() {
        beginSurvey();
        return Parallel.await(Objects.requireNonNull(survey));
    }

    @Override
    public Survey consider(Supply brought, String tlsFolder) {
        return new Surveyor(clusterHosts).consider(survey(), brought, tlsFolder);
    }

    @Override
    public Credentials onHost(CertificateFolder folder, Node node, Side side) {
        return new Surveyor(clusterHosts).onHost(folder, node, side);
    }

    @Override
    public NextStart nextStart(Node node) {
        try {
            return NextStart.of(member(node), node);
        } catch (IOException e) {
            throw Failure.hostLost(e);
        }
    }

    @Override
    public Survey considerRestarted(Survey restarted) {
        return new Surveyor(clusterHosts).consider(restarted, Supply.NONE, "");
    }

    @Override
    public List<ApiServer> apiServers(Node node) {
        try {
            return ApiServers.on(member(node));
        } catch (IOException e) {
            throw Failure.hostLost(e);
        }
    }

    @Override
    public List<String> notServed(Node node, Map<Side, String> leaves) {
        return ServedLeaves.faults(member(node), leaves);
    }

    @Override
    public Map<Url, Admissions.Verdict> admits(Node node, Pair pair) {
        return Admissions.of(member(node), pair);
    }

    @Override
    public List<Link> linksTo(Node node, List<Url> urls) {
        return Surveyor.links(members(), List.of(new Member("", node.name(), urls, List.of(), false)), Map.of());
    }

    private LiveMember member(Node node) {
        return members().stream()
                .filter(member -> member.location().equals(node.location()))
                .findFirst()
                .orElseThrow();
    }

    @Override
    public ClientList clients(Duration watch) {
        // The survey's connections would pass for clients.
        if (survey != null) {
            Parallel.await(survey);
        }
        return ClientWatch.of(members(), watch);
    }

    @Override
    public void hangUp() {
        members().forEach(LiveMember::disconnect);
    }

    @Override
    public List<ClientChange> changesFor(ClientList seen, Optional<Plan> plan) {
        List<ClientSetup> setups = ClientSetups.of(members(), seen);
        return setups.isEmpty()
                ? List.of()
                : ClientHelp.of(setups, seen, RunningMember.endpoints(running(), survey()), plan);
    }

    @Override
    public List<DeployedClient> deployedClients(Optional<Plan> plan) {
        List<DeployedClient> all = new ArrayList<>();
        plan.ifPresent(found -> found.applications()
                .forEach(application -> all.addAll(Parallel.map(
                        application.hosts(),
                        host -> DeployedClient.planned(application, host, () -> deployed(found, application, host))))));
        // A client whose files the plan delivers is listed once, as that application.
        List<DeployedClient> planned = List.copyOf(all);
        // An application's host is searched too, since its program may still read other files than those delivered.
        List<String> hosts = Stream.concat(
                        members().stream().map(member -> member.location().host()),
                        planned.stream().map(DeployedClient::host))
                .distinct()
                .toList();
        Parallel.map(hosts, host -> recognised(host, plan.map(Plan::sudo).orElse(true))).stream()
                .flatMap(List::stream)
                .filter(client -> planned.stream().noneMatch(client::sameAs))
                .forEach(all::add);
        Map<String, String> kubeadm = new HashMap<>();
        Set<String> controlPlanes = new HashSet<>();
        for (LiveMember member : members()) {
            String host = member.location().host();
            ApiServers.kubeadmsPair(member).ifPresent(path -> kubeadm.put(host, path));
            if (ApiServers.isControlPlane(member)) {
                controlPlanes.add(host);
            }
        }
        return DeployedClient.besideKubeadm(all, kubeadm, controlPlanes);
    }

    private List<DeployedClient> recognised(String host, boolean sudo) {
        try {
            return DeployedClient.recognised(host, clusterHosts.reach(host, sudo)::run, members());
        } catch (Failure unreachable) {
            // The application that is listed for this host says so.
            return List.of();
        }
    }

    @Override
    public List<CaCopy> caCopies() {
        String problem = "no member serves";
        for (Node node : survey().readable()) {
            try {
                if (node.health().serving()) {
                    return member(node).call(CaCopy::find);
                }
            } catch (IOException e) {
                problem = Failure.reason(e);
            }
        }
        // Without kubeadm's files, nothing suggests that these keys exist.
        return survey().readable().stream().anyMatch(node -> node.kubeadm().isPresent())
                ? List.of(CaCopy.unknown(problem))
                : List.of();
    }

    @Override
    public List<Failure> problems() {
        return clusterHosts.problems();
    }

    @Override
    public List<String> departed() {
        return clusterHosts.departed();
    }

    @Override
    public Set<String> clusterIds() {
        return clusterHosts.clusterIds();
    }

    @Override
    public RunHosts hosts(String stateFolder) {
        return new LiveHosts(clusterHosts, stateFolder);
    }

    @Override
    public List<RunningMember> running() {
        return members().stream()
                .map(member -> new RunningMember(
                        member.name(),
                        member.runtime().settings(),
                        member.version().orElse(Node.ASSUMED),
                        member.runtime().credentials()))
                .toList();
    }

    @Override
    public void close() {
        clusterHosts.close();
    }

    @Override
    public Optional<ConnectedCluster> again() {
        return Optional.of(new LiveCluster(clusterHosts.again()));
    }

    /** An application's files on one of its hosts. It throws a {@link Failure} if the host cannot be read. */
    public DeployedFiles deployed(Plan plan, PlannedApplication application, String host) {
        try {
            return DeployedFiles.read(application, clusterHosts.reach(host, plan.sudo()));
        } catch (IOException e) {
            throw Failure.refused(
                    host,
                    "The files of " + application.name() + " cannot be read: " + Failure.reason(e) + ".",
                    "Check the connection, and try again.");
        }
    }

    /** The CAs by which the members that were reached admit clients. */
    public List<Certificate> clientAuthorities() {
        return members().stream()
                .flatMap(member -> member.runtime().credentials(Side.CLIENT).authorities().stream())
                .distinct()
                .toList();
    }

    /** As {@link Survey#unplanned}, for a command that needs no survey. */
    public List<Member> unplanned() {
        return clusterHosts.unplanned();
    }
}
