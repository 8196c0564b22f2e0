package io.etcdtls.rollout;

import static java.util.Objects.requireNonNull;

import io.etcdtls.cluster.Failure;
import io.etcdtls.cluster.Health;
import io.etcdtls.cluster.Link;
import io.etcdtls.cluster.Member;
import io.etcdtls.cluster.Membership;
import io.etcdtls.cluster.Side;
import io.etcdtls.cluster.Url;
import io.etcdtls.deployment.EtcdProcess;
import io.etcdtls.etcd.Api;
import io.etcdtls.etcd.Endpoint;
import io.etcdtls.etcd.Probes;
import io.etcdtls.host.Parallel;
import io.etcdtls.host.Script;
import io.etcdtls.machine.Action;
import io.etcdtls.machine.HostView;
import io.etcdtls.machine.Observation;
import io.etcdtls.machine.Run;
import io.etcdtls.pki.Certificate;
import io.etcdtls.planner.Step;
import io.etcdtls.survey.ApiServer;
import io.etcdtls.survey.ApiServers;
import io.etcdtls.survey.LiveMember;
import io.etcdtls.survey.Node;
import io.etcdtls.survey.ServedLeaves;
import io.etcdtls.survey.Surveyor;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Stream;

/** Looks at the live cluster for the gate, with every question in flight at once. */
final class Observer {
    private final Run run;
    private final Map<String, HostStore> stores;
    private final Map<String, HostViewer> viewers;
    private Membership membership;
    private String leader = "";

    Observer(Run run, Map<String, HostStore> stores, Map<String, HostViewer> viewers) {
        this.viewers = viewers;
        this.run = run;
        this.stores = stores;
        this.membership = run.membership();
    }

    Observation observe(Action.Look look) {
        List<Runnable> early = look.links() ? dialAhead(look) : List.of();
        try {
            return ask(look);
        } finally {
            early.forEach(Runnable::run);
        }
    }

    /** The probes need the view of the host for what to show and to expect, but not for where to dial. */
    private List<Runnable> dialAhead(Action.Look look) {
        Step step = run.step(look.step());
        boolean beforeRestart = look.restartAhead();
        List<Runnable> early = new ArrayList<>();
        stores.forEach((name, store) -> early.add(store.member()
                .dialAhead(membership.members().stream()
                        .filter(peer -> peer.started() && !peer.name().equals(name) && stores.containsKey(peer.name()))
                        .flatMap(peer -> peer.peerUrls().stream())
                        .toList())));
        LiveMember focus = store(step.member()).member();
        // Its port is probed once for each scheme, and after a restart its API has to connect again.
        List<Url> listeners = focus.runtime()
                .settings()
                .with(beforeRestart ? Map.of() : step.target(look.forward()).settings())
                .listeners(Side.CLIENT);
        List<Url> ports = new ArrayList<>(
                firstOfEachScheme(listeners).stream().map(Url::local).toList());
        if (!beforeRestart && !ports.isEmpty() && !focus.connected()) {
            ports.add(ports.get(0));
        }
        early.add(focus.dialAhead(ports));
        return early;
    }

    private static Collection<Url> firstOfEachScheme(List<Url> listeners) {
        Map<String, Url> byScheme = new TreeMap<>();
        listeners.stream().filter(Url::network).forEach(url -> byScheme.putIfAbsent(url.scheme(), url));
        return byScheme.values();
    }

    private Observation ask(Action.Look look) {
        Step step = run.step(look.step());
        if (step.guard() == Step.Guard.NONE) {
            return askHostAlone(look);
        }
        LiveMember focus = store(step.member()).member();
        int next = nextStep(look);
        Membership probed = membership;
        CompletableFuture<HostView> ahead = Parallel.start(() -> next == look.step()
                ? HostView.unseen("")
                : view(run.step(next), true, run.step(next).restart()));
        CompletableFuture<HostView> view = Parallel.start(() -> view(step, look.forward(), look.restartAhead()));
        CompletableFuture<List<Link>> links =
                Parallel.start(() -> look.links() ? links(probed, focus, view) : List.of());
        CompletableFuture<List<String>> faults = Parallel.start(() -> faults(look, focus, view));
        CompletableFuture<Optional<List<String>>> alarms = askAnotherVoterForAlarms(step);

        Observation members = askHealth(look, view);
        Map<Integer, HostView> hosts = new HashMap<>();
        hosts.put(next, Parallel.await(ahead));
        hosts.put(look.step(), Parallel.await(view));
        leader = members.leader().orElse("");
        membership = members.membership().orElse(membership);
        List<String> raised = Parallel.await(alarms).orElseGet(this::askLeaderForAlarms);
        List<Link> probes = Parallel.await(links);
        refreshWhereProbesFailed(probes);
        List<String> ports = Parallel.await(faults);

        // Links to URLs that are no longer registered prove nothing.
        boolean valid = look.links() && peerUrls(probed).equals(peerUrls(membership));
        return new Observation(
                Map.copyOf(members.health()),
                Set.copyOf(members.unreachable()),
                raised,
                Map.copyOf(hosts),
                valid ? Optional.of(probes) : Optional.empty(),
                valid ? Map.of(step.member(), ports) : Map.of(),
                step.apiServer().isPresent() || run.step(next).apiServer().isPresent() ? apiServers() : Map.of());
    }

    /** Without quorum every question to etcd would only run into its deadline. */
    private Observation askHostAlone(Action.Look look) {
        HostView view = view(run.step(look.step()), look.forward(), look.restartAhead());
        return new Observation(Map.of(), Set.of(), List.of(), Map.of(look.step(), view), Optional.empty(), Map.of());
    }

    /**
     * The gate after one step is also the gate before the next, so the next step's host is viewed too. Where it is not,
     * this returns the look's own step.
     */
    private int nextStep(Action.Look look) {
        int next = look.step() + 1;
        boolean viewed = look.links()
                && look.forward()
                && next < run.steps().size()
                && stores.containsKey(run.step(next).member());
        return viewed ? next : look.step();
    }

    /** What is wrong with the ports of the step's member, and with the certificates that they serve. */
    private List<String> faults(Action.Look look, LiveMember focus, CompletableFuture<HostView> view) {
        if (!look.links() || !Parallel.await(view).running()) {
            return List.of();
        }
        Step step = run.step(look.step());
        return Stream.concat(
                        portFaults(focus, step).stream(),
                        ServedLeaves.faults(focus, look.forward() ? step.serves() : Map.of()).stream())
                .toList();
    }

    /** Alarms go through raft, so any member that serves has the leader's answer, and we need not wait to learn who leads. */
    private CompletableFuture<Optional<List<String>>> askAnotherVoterForAlarms(Step step) {
        Optional<String> asked = Stream.concat(Stream.of(leader), stores.keySet().stream())
                .filter(name -> !name.equals(step.member())
                        && membership.voters().stream()
                                .anyMatch(voter -> voter.name().equals(name))
                        && stores.containsKey(name)
                        && store(name).member().connected())
                .findFirst();
        return Parallel.start(() -> asked.flatMap(this::alarms));
    }

    private List<String> askLeaderForAlarms() {
        return leader.isEmpty() ? List.of() : alarms(leader).orElse(List.of("the alarm list cannot be read"));
    }

    /** An observation of nothing but each member's health, and of which hosts do not answer. */
    private Observation askHealth(Action.Look look, CompletableFuture<HostView> view) {
        Step step = run.step(look.step());
        Map<String, Health> health = new ConcurrentHashMap<>();
        Set<String> unreachable = ConcurrentHashMap.newKeySet();
        // After a restart the member's port may have changed. Between a hand-over and a restart it has not.
        boolean viewFirst = look.links() || step.guard() != Step.Guard.FULL;
        Parallel.each(stores.keySet(), name -> {
            boolean justRead = viewFirst && name.equals(step.member());
            if (!justRead || Parallel.await(view).problem().isEmpty()) {
                health.put(name, health(store(name).member(), justRead, unreachable));
            }
        });
        String problem = Parallel.await(view).problem();
        if (!problem.isEmpty()) {
            health.put(step.member(), Health.down(problem));
            unreachable.add(step.member());
        }
        return new Observation(health, unreachable, List.of(), Map.of(), Optional.empty(), Map.of());
    }

    /** A probe uses the files of the process last seen, which a restart since then may have replaced. */
    private void refreshWhereProbesFailed(List<Link> probes) {
        Parallel.each(
                probes.stream()
                        .filter(link -> !link.works())
                        .map(Link::from)
                        .distinct()
                        .toList(),
                name -> refresh(store(name).member()));
    }

    private Map<String, List<ApiServer>> apiServers() {
        Map<String, List<ApiServer>> found = new ConcurrentHashMap<>();
        Parallel.each(stores.keySet(), name -> {
            LiveMember member = store(name).member();
            List<Certificate> authorities =
                    member.runtime().credentials(Side.CLIENT).authorities();
            try {
                found.put(
                        name,
                        ApiServers.on(member).stream()
                                .filter(server -> server.trustsAny(authorities))
                                .toList());
            } catch (IOException e) {
                // A server that cannot be seen does not count as ready.
                found.put(name, List.of());
            }
        });
        return Map.copyOf(found);
    }

    private HostView view(Step step, boolean forward, boolean restartAhead) {
        return requireNonNull(viewers.get(step.member()))
                .view(run, step, restartAhead ? Optional.of(step.target(forward)) : Optional.empty());
    }

    private static List<List<Url>> peerUrls(Membership list) {
        return list.members().stream().map(Member::peerUrls).toList();
    }

    /** A member that does not answer may have been restarted by somebody else, so its process is read again. */
    private static Health health(LiveMember member, boolean justRead, Set<String> unreachable) {
        Health health = member.health();
        if (health.serving() || justRead) {
            return health;
        }
        try {
            Optional<String> before = member.runtime().process().map(EtcdProcess::identity);
            return member.look(List.of(), Script.of(":"))
                            .runtime()
                            .process()
                            .map(EtcdProcess::identity)
                            .equals(before)
                    ? health
                    : member.health();
        } catch (IOException e) {
            unreachable.add(member.name());
            return Health.down(Failure.reason(e));
        }
    }

    private static void refresh(LiveMember member) {
        try {
            member.look(List.of(), Script.of(":"));
        } catch (IOException e) {
            // The next health check reports the host.
            member.disconnect();
        }
    }

    private Optional<List<String>> alarms(String member) {
        try {
            return Optional.of(store(member).member().call(Api::alarms));
        } catch (IOException e) {
            return Optional.empty();
        }
    }

    private List<Link> links(Membership list, LiveMember focus, CompletableFuture<HostView> view) {
        Parallel.await(view);
        Map<String, Certificate> expected = new HashMap<>();
        focus.runtime().peerChain().stream().findFirst().ifPresent(leaf -> expected.put(focus.name(), leaf));
        return Surveyor.links(
                stores.values().stream().map(HostStore::member).toList(),
                // A probe of a host that is away would only run into its deadline.
                list.members().stream()
                        .filter(member -> stores.containsKey(member.name()))
                        .toList(),
                expected);
    }

    /** One new connection for each scheme of the client port. Over TLS it must show the certificate on its disk. */
    private static List<String> portFaults(LiveMember member, Step step) {
        List<Certificate> installed = member.runtime().credentials(Side.CLIENT).chain();
        return Parallel.map(firstOfEachScheme(member.httpListeners()), url -> {
                    Endpoint strict = member.endpoint(Side.CLIENT, url)
                            .checking(chain -> installed.isEmpty()
                                            || installed.get(0).equals(chain.get(0))
                                    ? Optional.empty()
                                    : Optional.of("it still serves another certificate than the one on its disk"));
                    try {
                        if (step.gateway()
                                && Probes.gateway(strict, member.version().orElse(Node.ASSUMED), member.deadline())) {
                            return "";
                        }
                        strict.get("/version", member.deadline()).checkedBody();
                        return step.gateway() ? "the JSON gateway no longer answers on " + url : "";
                    } catch (IOException e) {
                        return url + ": " + Probes.explain(e);
                    }
                })
                .stream()
                .filter(fault -> !fault.isEmpty())
                .toList();
    }

    private HostStore store(String member) {
        return requireNonNull(stores.get(member));
    }
}
