package io.etcdtls.command;

import io.etcdtls.audit.Cure;
import io.etcdtls.certificates.Revocations;
import io.etcdtls.cluster.Failure;
import io.etcdtls.cluster.Goal;
import io.etcdtls.cluster.HostFile;
import io.etcdtls.cluster.Member;
import io.etcdtls.cluster.Side;
import io.etcdtls.cluster.Url;
import io.etcdtls.host.Script;
import io.etcdtls.lifecycle.Exit;
import io.etcdtls.lifecycle.Operation;
import io.etcdtls.lifecycle.Preflight;
import io.etcdtls.lifecycle.Proposal;
import io.etcdtls.lifecycle.RunSummary;
import io.etcdtls.lifecycle.Session;
import io.etcdtls.machine.RunKind;
import io.etcdtls.planfile.Plan;
import io.etcdtls.planner.EnrolPlanner;
import io.etcdtls.survey.FoundGoal;
import io.etcdtls.survey.MemberLocation;
import io.etcdtls.survey.Node;
import io.etcdtls.survey.Survey;
import io.etcdtls.tls.Policy;
import io.etcdtls.tls.Wanted;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * Gives a host whose etcd has not joined yet its certificates and settings, and adds it to the plan. The membership is
 * the operator's to change, so it only prints that command.
 */
public record Enroll(Plan saved, MemberLocation host) implements Operation {
    @Override
    public String command() {
        return "enroll";
    }

    @Override
    public Plan plan() {
        return including(saved, host);
    }

    /** A host with no name is taken for whatever runs there, and is not skipped as a member that has left. */
    static Plan including(Plan plan, MemberLocation host) {
        MemberLocation unnamed = new MemberLocation(
                "",
                host.host(),
                host.startedBy(),
                host.pidFile(),
                host.logFile(),
                plan.members().get(0).sudo());
        return plan.with(Stream.concat(
                        plan.members().stream().filter(member -> !member.host().equals(host.host())),
                        Stream.of(unnamed))
                .toList());
    }

    @Override
    public Proposal propose(Session session) {
        session.requireNoneUnfinished();
        Survey found = session.cluster.survey();
        Node joiner = joiner(found);
        if (joiner.health().serving() && joiner.member().isPresent()) {
            return listed(session, joiner);
        }
        Node member = requireReady(found, joiner);
        requireNoData(joiner);
        Wanted secured = session.preflight
                .asObserved(plan())
                .addressed(List.of(joiner), saved.addressing().namesOnly())
                .securing(
                        found,
                        List.of(joiner),
                        goal(found, member),
                        session.preflight.supply(certificates(session, joiner)),
                        false);
        // During a change of CA the members trust more than the plan names, and the new one has to as well.
        Wanted wanted = secured.with(
                        joiner,
                        secured.to(joiner)
                                .eachPort((side, port) ->
                                        port.credentials().trust().isEmpty()
                                                ? port
                                                : port.alsoTrusting(member.runtime()
                                                        .credentials(side)
                                                        .authorities())))
                .setting(List.of(joiner), settings(member));
        return session.propose(
                RunKind.ENROLL,
                "The new host gets its certificates and TLS settings. The members are not touched.",
                session.preflight.judge(
                        // The members' own lists count too, or it would be the one member that lets those clients in.
                        Revocations.revoking(
                                wanted,
                                List.of(joiner),
                                new Revocations(saved.certificates().folder(), found).all()),
                        (survey, end) -> EnrolPlanner.plan(survey, end, joiner.name()),
                        Cure.NONE),
                saved.certificates());
    }

    /** The members' TLS settings, since the plan's may not be in force yet. Only the plan can tell a new host's metrics URLs. */
    private Map<String, String> settings(Node member) {
        Map<String, String> settings =
                new TreeMap<>(Policy.of(member, member.settings()).settings());
        settings.keySet().retainAll(Policy.KEYS);
        settings.compute(Policy.METRICS_URLS, (key, urls) -> saved.settings().get(key));
        return settings;
    }

    private Node joiner(Survey survey) {
        return survey.nodes().stream()
                .filter(node -> node.location().host().equals(host.host()))
                .findFirst()
                .orElseThrow(() ->
                        Failure.refused(host.host(), "This is another name of a member's host.", "Name the new host."));
    }

    private Proposal listed(Session session, Node joiner) {
        begun(session);
        session.reporter.result(joiner.name() + " is a member already, so its host is left as it is."
                + (session.consent.dryRun() ? "" : " The plan lists it."));
        return new Proposal.Stop(Exit.DONE);
    }

    /** Returns a member that shows how the cluster is set up. */
    private Node requireReady(Survey survey, Node joiner) {
        if (joiner.runtime().process().isPresent()) {
            throw Failure.refused(
                    host.host(),
                    "etcd runs here, and does not serve this cluster.",
                    keepThePodDown(joiner)
                            + "Stop it, and empty its data folder if that is from another cluster or an earlier member.");
        }
        if (joiner.member().isPresent()) {
            throw Failure.refused(
                    host.host(),
                    "The cluster has a member named " + joiner.name() + " already.",
                    "To replace it, first run: etcdctl member remove "
                            + joiner.member().get().id());
        }
        if (!joiner.settings().has("name") || !joiner.settings().has(Side.PEER.advertise())) {
            throw Failure.refused(
                    joiner.where("name"),
                    "The files on this host do not give its member a name and a peer URL.",
                    "Set name and " + Side.PEER.advertise() + " there, as on the other hosts. They may say http.");
        }
        List<Node> members = survey.nodes().stream()
                .filter(node -> node.member().isPresent())
                .toList();
        Node member = members.stream()
                .filter(node -> node.health().serving())
                .findFirst()
                .orElseThrow(() -> Failure.refused(
                        saved.file().toString(), "No member serves.", "Run etcdtls audit for the cause."));
        Set<Side> sides = goal(survey, member).sides();
        if (sides.isEmpty()
                || members.stream().anyMatch(node -> sides.stream().anyMatch(side -> survey.insecure(node, side)))) {
            throw Failure.refused(
                    saved.file().toString(),
                    "This cluster is not on TLS throughout.",
                    "Run etcdtls migrate " + saved.options() + " first.");
        }
        return member;
    }

    /** As the members are, whatever the plan says: a plan may be older than the closing of plaintext. */
    private Goal goal(Survey survey, Node member) {
        Goal found = FoundGoal.of(survey.readable().stream()
                .filter(node -> node.member().isPresent())
                .toList());
        return new Goal(
                Arrays.stream(Side.values())
                        .filter(side -> survey.inUse(member, side))
                        .collect(Collectors.toSet()),
                found.plaintext(),
                found.clientCertificates(),
                found.advertiseHttps(),
                found.sparePort() == Goal.DEFAULT_SPARE_PORT ? saved.goal().sparePort() : found.sparePort());
    }

    /** With data, etcd ignores initial-cluster. It would start as the cluster that the data is from, with our certificates. */
    private void requireNoData(Node joiner) {
        for (String folder : joiner.deployment().settings().stateFolders()) {
            HostFile found = joiner.files().get(joiner.deployment().hostPath(folder));
            boolean used = found.children().stream().anyMatch(name -> name.matches("member|proxy|wal|snap|.*\\.wal"));
            if (used || found.kind() == HostFile.Kind.UNREADABLE) {
                throw Failure.refused(
                        host.host() + ":" + found.realPath(),
                        used
                                ? "This folder holds the data of another cluster or an earlier member. etcd would start from it, and not join."
                                : "Nothing shows that this data folder is empty: " + found.problem() + ".",
                        keepThePodDown(joiner) + "Move what it holds away, and run enroll again.");
            }
        }
    }

    /** A kubelet starts a pod again for as long as it sees the manifest, and each start writes to the data folder. */
    private static String keepThePodDown(Node joiner) {
        return joiner.deployment().standIns().entrySet().stream()
                .filter(manifest -> joiner.deployment().isInPlace(manifest.getKey()))
                .map(manifest -> "First take its manifest from the kubelet, to where enroll finds it: sudo mkdir -p "
                        + Script.word(HostFile.parent(manifest.getValue())) + " && "
                        + move(manifest.getKey(), manifest.getValue()) + "\n")
                .collect(Collectors.joining());
    }

    private static String move(String from, String to) {
        return "sudo mv " + Script.word(from) + " " + Script.word(to);
    }

    private Plan.Certificates certificates(Session session, Node joiner) {
        Plan.Certificates planned = saved.certificates();
        return planned.onHosts()
                        || !Preflight.lacksPair(planned.folder(), joiner)
                        || !planned.folder().paths().isEmpty()
                ? planned
                : new Plan.Certificates(
                        session.preflight.issue(planned.folder(), saved.addressing(), session.consent.dryRun(), false),
                        false,
                        false);
    }

    /** Before the first change, so that resume and rollback find the host. */
    @Override
    public void begun(Session session) {
        if (!session.consent.dryRun()) {
            MemberLocation joiner = joiner(session.cluster.survey()).location();
            List<MemberLocation> awaited = PlanMembers.awaited(saved, session.cluster, session.history());
            Stream<MemberLocation> others = saved.members().stream()
                    .filter(member -> !member.name().equals(joiner.name())
                            && !member.host().equals(joiner.host()))
                    .filter(member -> awaited.contains(member)
                            || !session.cluster.departed().contains(member.name()));
            session.workspace.setMembers(
                    saved, Stream.concat(others, Stream.of(joiner)).toList());
            session.reporter.wrote(saved.file());
        }
    }

    @Override
    public void report(Session session, Optional<RunSummary> run) {
        if (run.isEmpty()) {
            begun(session);
        }

        Survey survey = session.cluster.survey();
        Node joiner = joiner(survey);
        boolean secure = survey.membership().orElseThrow().anySecurePeer();
        List<Url> urls = joiner.settings().urls(Side.PEER.advertise()).stream()
                .map(url -> secure ? url.https() : url)
                .toList();
        Optional<Member> added = survey.membership().orElseThrow().members().stream()
                .filter(member -> !member.started()
                        && member.peerUrls().stream().anyMatch(url -> urls.contains(url) || urls.contains(url.https())))
                .findFirst();
        session.reporter.result("\n" + joiner.name() + " has its certificates and settings. Now run:");
        session.reporter.command("etcdctl member "
                + added.map(member -> "update " + member.id()).orElse("add " + Script.word(joiner.name()))
                + " --peer-urls " + Url.join(urls));
        session.reporter.result(
                "Then start etcd on " + host.host() + ". Its initial-cluster names the members of today.");
        joiner.deployment().standIns().forEach((manifest, waiting) -> {
            if (joiner.deployment().isInPlace(manifest)) {
                session.reporter.result(
                        "Its manifest is in place, so start the kubelet there, or restart it: it waits up to five minutes before it tries a failed pod again.");
            } else {
                session.reporter.result("To start it, give its manifest to the kubelet there:");
                session.reporter.command(move(waiting, manifest));
            }
        });
        // etcd refuses a joiner whose initial-cluster lacks a member.
        PlanMembers.awaited(saved, session.cluster, session.history()).stream()
                .filter(other -> !other.name().equals(joiner.name()))
                .forEach(
                        other -> session.reporter.result(
                                other.name()
                                        + " is enrolled too, and has not joined. Whichever joins second, enroll it again before you start its etcd."));
    }
}
