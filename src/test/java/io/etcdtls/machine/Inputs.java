package io.etcdtls.machine;

import io.etcdtls.cluster.Health;
import io.etcdtls.cluster.Link;
import io.etcdtls.cluster.Member;
import io.etcdtls.cluster.Membership;
import io.etcdtls.cluster.Url;
import io.etcdtls.planner.FileState;
import io.etcdtls.planner.MemberState;
import io.etcdtls.planner.Step;
import io.etcdtls.survey.HostAddresses;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Collectors;

/** The only place where the transcripts construct what the machine is given. A new field gets its usual value here. */
final class Inputs {
    static final String FOLDER = "/etc/etcd/tls";
    static final String SETTINGS = "/etc/etcd/tls.env";

    private static final List<String> STAGES = List.of("trust", "peers", "close", "leaves");
    private static final long LEADERS_INDEX = 100_000;

    private Inputs() {}

    static Member member(String name, List<Url> peerUrls, boolean learner) {
        return new Member("id-" + name, name, peerUrls, List.of(), learner);
    }

    static Membership membership(String clusterId, List<Member> members) {
        return new Membership(clusterId, members);
    }

    static MemberState plain(String member) {
        return state(List.of(Url.parse("http://" + member + ":2380")), "plain", "plain");
    }

    private static MemberState state(List<Url> peerUrls, String files, String settings) {
        boolean plain = files.equals("plain");
        return new MemberState(
                peerUrls,
                List.of(file(FOLDER, plain ? "" : FileState.FOLDER), file(SETTINGS, plain ? "" : files)),
                Map.of("stage", settings));
    }

    static FileState file(String path, String content) {
        return new FileState(path, content, "", "");
    }

    /** Steps such as "m2 trust". Only peers moves a URL, only close has a canary, and only leaves needs no restart. */
    private static List<Step> steps(List<String> plan, Step.Guard guard, boolean handOver) {
        Map<String, MemberState> reached = new HashMap<>();
        List<Step> steps = new ArrayList<>();
        for (String words : plan) {
            String member = words.split(" ")[0];
            String title = words.split(" ")[1];
            if (!STAGES.contains(title)) {
                throw new IllegalArgumentException("a step is one of " + STAGES + ", not " + title);
            }
            boolean restart = !title.equals("leaves");
            MemberState before = reached.getOrDefault(member, plain(member));
            MemberState after = state(
                    before.peerUrls().stream()
                            .map(url -> title.equals("peers") ? url.https() : url)
                            .toList(),
                    title,
                    restart ? title : before.settings().get("stage"));
            Step.Canary canary = title.equals("close") ? Step.Canary.PLAINTEXT : Step.Canary.NONE;
            steps.add(new Step(
                    member,
                    title,
                    STAGES.indexOf(title),
                    guard,
                    restart,
                    handOver,
                    canary,
                    false,
                    before,
                    after,
                    Map.of(),
                    Optional.empty()));
            reached.put(member, after);
        }
        return steps;
    }

    static Machine machine(Membership membership, List<String> plan, Set<Option> options) {

        Step.Guard guard = options.contains(Option.RESCUE_WITHOUT_QUORUM)
                ? Step.Guard.NONE
                : options.contains(Option.RESCUE_WITH_QUORUM) ? Step.Guard.PATIENT : Step.Guard.FULL;
        Run run = new Run(
                "story",
                guard == Step.Guard.FULL ? RunKind.MIGRATE : RunKind.RESCUE,
                membership,
                steps(plan, guard, !options.contains(Option.NO_HAND_OVER)),
                options.contains(Option.ALLOW_DOWNTIME),
                List.of());
        // No two deadlines are equal, so the length of a wait shows which one ran out.
        Limits limits = new Limits(
                Duration.ofSeconds(10),
                Duration.ofSeconds(20),
                Duration.ofSeconds(5),
                Duration.ofSeconds(30),
                Duration.ofSeconds(options.contains(Option.NO_CANARY) ? 0 : 3),
                Duration.ofSeconds(options.contains(Option.SETTLE) ? 2 : 0));
        return new Machine(
                run,
                new QuorumGate(),
                limits,
                new RunConditions(Set.of(), Map.of(), options.contains(Option.MAY_START_STOPPED)));
    }

    /** As a new process sets it up, for the members and hosts that it finds. */
    static Machine takenUp(Machine first, FakeCluster cluster, Progress progress) {
        Set<String> away = cluster.membership().members().stream()
                .map(Member::name)
                .filter(name -> cluster.member(name).away)
                .collect(Collectors.toSet());
        return new Machine(
                first.run().among(cluster.membership(), progress, Set.of(), false),
                first.gate(),
                first.limits(),
                new RunConditions(away, Map.of(), first.conditions().mayStartStopped()));
    }

    static HostView view(FakeMember member) {
        if (!member.reachable) {
            return HostView.unseen("no route");
        }
        Map<String, FileState> files = member.files.entrySet().stream()
                .collect(Collectors.toMap(Map.Entry::getKey, file -> file(file.getKey(), file.getValue())));
        return new HostView(
                "",
                files,
                member.running,
                member.failed,
                member.running && !member.overridden ? member.startedFrom.settings() : Map.of(),
                Optional.of(member.startedFrom.token()).filter(token -> !member.written.equals(member.startedFrom)),
                member.foreignEdits,
                member.unseen,
                HostAddresses.UNKNOWN);
    }

    private static Health health(FakeCluster cluster, FakeMember member) {
        String problem = cluster.problem(member);
        if (problem.equals(Health.STOPPED.problem())) {
            return Health.STOPPED;
        }
        return problem.isEmpty()
                ? new Health(
                        "",
                        "id-" + member.name,
                        "id-" + cluster.leader,
                        2,
                        member.givesIndex ? LEADERS_INDEX - member.lag : 0,
                        0,
                        Optional.of(member.staleList.orElseGet(cluster::membership)))
                : Health.down(problem);
    }

    static Observation observation(FakeCluster cluster, Run run, Action.Look look) {
        Map<String, Health> health = new TreeMap<>();
        List<Link> links = new ArrayList<>();
        List<FakeMember> planned = run.membership().members().stream()
                .map(member -> cluster.member(member.name()))
                .filter(member -> !member.away)
                .toList();
        for (FakeMember from : planned) {
            health.put(from.name, health(cluster, from));
            planned.stream().filter(to -> !to.equals(from)).forEach(to -> links.add(link(from, to)));
        }
        FakeMember member = cluster.member(run.step(look.step()).member());
        return new Observation(
                health,
                planned.stream()
                        .filter(other -> !other.reachable)
                        .map(other -> other.name)
                        .collect(Collectors.toSet()),
                List.copyOf(cluster.alarms),
                Map.of(look.step(), view(member)),
                Optional.of(links).map(List::copyOf).filter(probed -> look.links()),
                look.links() ? Map.of(member.name, member.portFaults) : Map.of());
    }

    private static Link link(FakeMember from, FakeMember to) {
        Link.State state = to.running ? from.links.getOrDefault(to.name, Link.State.WORKS) : Link.State.FAILS;
        String detail = switch (state) {
            case WORKS -> "";
            case FAILS -> "refused";
            case UNKNOWN -> "not probed";
        };
        return new Link(from.name, to.name, state, detail);
    }
}
