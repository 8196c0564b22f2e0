package io.etcdtls.simulation;

import io.etcdtls.cluster.Failure;
import io.etcdtls.cluster.Member;
import io.etcdtls.cluster.Membership;
import io.etcdtls.cluster.Side;
import io.etcdtls.lifecycle.ConnectedCluster;
import io.etcdtls.pki.CertificateFolder;
import io.etcdtls.pki.Credentials;
import io.etcdtls.planfile.Plan;
import io.etcdtls.rollout.RunHosts;
import io.etcdtls.survey.ApiServer;
import io.etcdtls.survey.ClientList;
import io.etcdtls.survey.MemberLocation;
import io.etcdtls.survey.MemberRuntime;
import io.etcdtls.survey.MemoryHosts;
import io.etcdtls.survey.NextStart;
import io.etcdtls.survey.Node;
import io.etcdtls.survey.Patroni;
import io.etcdtls.survey.Supply;
import io.etcdtls.survey.Survey;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Supplier;

/** The model as one command finds it. The survey is made by the product's own readers, from the hosts' files. */
final class ModelConnection implements ConnectedCluster {
    private final Trial trial;
    private final List<ModelMember> reached = new ArrayList<>();
    private final List<Failure> problems = new ArrayList<>();
    private final List<String> departed = new ArrayList<>();
    /** Worked out here, since the product asks for them on several threads and the kept answers are for one. */
    private final Map<String, MemberRuntime> nextStarts = new HashMap<>();

    private final Survey survey;

    ModelConnection(Trial trial, Plan plan, boolean discover) {
        this.trial = trial;
        ModelCluster cluster = trial.cluster;
        trial.faults.beforeLook();
        trial.pass(20);
        trial.judge.forgetUnrecordedRuns();
        Membership list = cluster.membership();
        List<String> named = plan.members().stream().map(MemberLocation::name).toList();
        List<Node> nodes = new ArrayList<>();
        for (ModelMember member : cluster.hosts) {
            boolean enrolling = plan.members().stream()
                    .anyMatch(host -> host.name().isEmpty() && host.host().equals(member.name));
            if (enrolling || (member.listed && (discover || named.contains(member.name)))) {
                nodes.add(node(member, list));
            } else if (named.contains(member.name)) {
                departed.add(member.name);
            }
        }
        // Without quorum a peer port still gives the list.
        boolean listed = reached.stream().anyMatch(member -> member.up(cluster.now));
        survey = new Survey(
                true,
                nodes,
                Optional.of(list).filter(known -> listed),
                listed ? cluster.probe(reached) : List.of(),
                List.of(),
                Patroni.NONE,
                Optional.empty(),
                Optional.empty());
    }

    private Node node(ModelMember member, Membership list) {
        ModelCluster cluster = trial.cluster;
        Optional<Member> entry = list.named(member.name);
        if (!member.answersSsh(cluster.now)) {
            Failure problem = Disks.kept(
                    List.of("unreachable", member.name),
                    () -> Failure.refused(member.name, "SSH fails.", "Check the host."));
            problems.add(problem);
            return MemoryHosts.unreachable(member.name, entry, problem);
        }
        reached.add(member);
        trial.judge.editsFound.putIfAbsent(member.name, member.disk.digest(ModelMember.DEFAULTS));
        member.seen = true;
        Node host = host(member);
        nextStarts.put(
                member.name,
                Disks.kept(
                        List.of("next start", member.disk),
                        () -> NextStart.of(host, host.files()::get).node().runtime()));
        return new Node(
                host.location(),
                Optional.empty(),
                entry,
                host.files(),
                host.deployment(),
                host.runtime(),
                Optional.of(cluster.version),
                cluster.health(member, list),
                host.facts());
    }

    private Node host(ModelMember member) {
        int day = trial.cluster.day;
        Optional<Disks.Disk> boot = Optional.of(member.boot).filter(files -> member.running);
        return Disks.kept(
                List.of("host", member.disk, boot, day, member.processId, member.renumbered),
                () -> MemoryHosts.host(
                        member.name,
                        Disks.files(member.disk.digests),
                        boot.flatMap(files -> files.deployment.command()),
                        Disks.day(day),
                        member.processId,
                        member.addresses()));
    }

    @Override
    public void beginSurvey() {
        // It is made on connecting.
    }

    @Override
    public Survey survey() {
        return survey;
    }

    @Override
    public Survey consider(Supply brought, String tlsFolder) {
        return survey;
    }

    @Override
    public Credentials onHost(CertificateFolder folder, Node node, Side side) {
        throw new UnsupportedOperationException("the model's plans keep no certificates on the hosts");
    }

    @Override
    public NextStart nextStart(Node node) {
        Node started = new Node(
                node.location(),
                node.problem(),
                node.member(),
                node.files(),
                node.deployment(),
                nextStarts.get(node.name()),
                node.version(),
                node.health(),
                node.facts());
        return new NextStart(node, started, false, Optional.empty());
    }

    @Override
    public ClientList clients(Duration watch) {
        return trial.shownClients.map(Supplier::get).orElseGet(() -> ModelClient.look(trial.cluster, reached, watch));
    }

    @Override
    public List<ApiServer> apiServers(Node node) {
        return trial.cluster.named(node.name()).apiServers(trial.cluster.day);
    }

    @Override
    public List<Failure> problems() {
        return problems;
    }

    @Override
    public List<String> departed() {
        return departed;
    }

    @Override
    public Set<String> clusterIds() {
        return Set.of("c1");
    }

    @Override
    public RunHosts hosts(String stateFolder) {
        return new ModelHosts(trial, reached);
    }

    @Override
    public List<RunningMember> running() {
        return reached.stream()
                .map(member -> new RunningMember(
                        member.name,
                        member.boot.settings,
                        trial.cluster.version,
                        host(member).runtime().credentials()))
                .toList();
    }

    @Override
    public void close() {
        // Nothing is open.
    }
}
