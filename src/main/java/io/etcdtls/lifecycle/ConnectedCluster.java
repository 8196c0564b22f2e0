package io.etcdtls.lifecycle;

import io.etcdtls.certificates.DeployedClient;
import io.etcdtls.clients.ClientChange;
import io.etcdtls.clients.TlsEndpoints;
import io.etcdtls.cluster.Failure;
import io.etcdtls.cluster.Link;
import io.etcdtls.cluster.Side;
import io.etcdtls.cluster.Url;
import io.etcdtls.cluster.Version;
import io.etcdtls.deployment.Settings;
import io.etcdtls.etcd.Api;
import io.etcdtls.pki.CertificateFolder;
import io.etcdtls.pki.Credentials;
import io.etcdtls.pki.Pair;
import io.etcdtls.planfile.Plan;
import io.etcdtls.rollout.RunHosts;
import io.etcdtls.survey.Admissions;
import io.etcdtls.survey.ApiServer;
import io.etcdtls.survey.CaCopy;
import io.etcdtls.survey.ClientList;
import io.etcdtls.survey.NextStart;
import io.etcdtls.survey.Node;
import io.etcdtls.survey.Supply;
import io.etcdtls.survey.Survey;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/** The hosts of one cluster, once they are reached. The simulation has a cluster of its own. */
public interface ConnectedCluster extends AutoCloseable {
    /** Reaches the hosts that a plan names. */
    interface Opener {
        /**
         * Connects.
         *
         * @param folders their client pairs are offered beside the plan's
         * @param discover also look for members that the plan does not name
         */
        ConnectedCluster open(Plan plan, List<CertificateFolder> folders, boolean discover);
    }

    /** What a member ran with when it was last looked at. */
    record RunningMember(String name, Settings settings, Version version, Map<Side, Credentials> credentials) {
        Optional<Pair> serverPair() {
            return Optional.ofNullable(credentials.get(Side.CLIENT)).flatMap(Credentials::pair);
        }

        /** What these members offer a client that wants TLS. */
        public static TlsEndpoints endpoints(List<RunningMember> members, Survey survey) {
            return new TlsEndpoints(
                    members.stream().map(RunningMember::settings).toList(),
                    members.stream()
                            .flatMap(member -> member.serverPair().flatMap(Pair::leaf).stream())
                            .toList(),
                    members.stream()
                            .anyMatch(member -> member.serverPair().isEmpty()
                                    || member.settings.demandsCertificate(Side.CLIENT, member.version)),
                    survey.rights().filter(Api.Rights::rbac).isPresent(),
                    members.stream().anyMatch(member -> !member.version.atLeast(3, 0)));
        }
    }

    /** Starts the survey, so that other questions to the hosts can be asked beside it. */
    void beginSurvey();

    /** The cluster as it was found. It is surveyed once. */
    Survey survey();

    /** The survey, with what the certificates, present or intended, make worth asking the hosts. */
    Survey consider(Supply brought, String tlsFolder);

    /** The credentials that are on a member's host already, at the paths that the folder gives for it. */
    Credentials onHost(CertificateFolder folder, Node node, Side side);

    /** The member as its files, and its binary or image, would start it now. */
    default NextStart nextStart(Node node) {
        return NextStart.of(node, node.files()::get);
    }

    /** As {@link #consider}, for a survey of the members as they would start. */
    default Survey considerRestarted(Survey restarted) {
        return restarted;
    }

    /** The kube-apiservers that run on a member's host now. */
    default List<ApiServer> apiServers(Node node) {
        return List.of();
    }

    /** The copies of etcd's CA that Kubernetes' keys tell of. */
    default List<CaCopy> caCopies() {
        return List.of();
    }

    /** A fault for each side of a member that does not show the leaf with this fingerprint. */
    default List<String> notServed(Node node, Map<Side, String> leaves) {
        return List.of();
    }

    /** Whether each TLS listener of a member lets this pair in, on a new connection. */
    default Map<Url, Admissions.Verdict> admits(Node node, Pair pair) {
        return Map.of();
    }

    /** A new connection from each other member to these URLs, at which this one may not listen yet. */
    default List<Link> linksTo(Node node, List<Url> urls) {
        return List.of();
    }

    /** Why some hosts cannot be used. */
    List<Failure> problems();

    /** The plan's members that the cluster no longer has. They are left out of everything. */
    List<String> departed();

    Set<String> clusterIds();

    RunHosts hosts(String stateFolder);

    /** Watches the client ports for so long, or with zero reads only who is connected. */
    ClientList clients(Duration watch);

    /** Closes our connections to etcd, which another look would take for clients. The next call opens them again. */
    default void hangUp() {}

    /** What would move the clients that we recognise to TLS. */
    default List<ClientChange> changesFor(ClientList seen, Optional<Plan> plan) {
        return List.of();
    }

    /** The files that the plan's applications hold, and those of the clients that we recognise on the members' hosts. */
    default List<DeployedClient> deployedClients(Optional<Plan> plan) {
        return List.of();
    }

    /** A new look over the same connections, which stay this one's to close. Empty where there can be none. */
    default Optional<ConnectedCluster> again() {
        return Optional.empty();
    }

    /** Unlike the survey, this follows a run. */
    List<RunningMember> running();

    @Override
    void close();

    /** One message for a host that cannot be used, since every other finding would only follow from it. */
    default void requireEveryHost() {
        problems().stream().findFirst().ifPresent(problem -> {
            throw problem;
        });
    }

    /** A rescue's plan names no cluster, since the member list may be beyond reach. */
    default void requireCluster(Plan plan) {
        clusterIds().stream()
                .filter(id -> !plan.clusterId().isEmpty() && !id.equals(plan.clusterId()))
                .findFirst()
                .ifPresent(id -> {
                    throw Failure.refused(
                            plan.file().toString(),
                            "This plan is for cluster " + plan.clusterId() + ", but its hosts run cluster " + id + ".",
                            "Write a plan for this cluster with etcdtls plan.");
                });
    }
}
