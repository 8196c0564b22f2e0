package io.etcdtls.simulation;

import io.etcdtls.cluster.Side;
import io.etcdtls.machine.Run;
import io.etcdtls.planner.Step;
import java.util.EnumSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** Holds every change against the promise that nobody is let in or locked out unless the operator asked for just that. */
final class Doorkeeper {
    /** What the operator has asked for. */
    record Word(Set<ClientKind> clientsIn, Set<ClientKind> peersIn, Set<ClientKind> out) {
        static final Word NONE = new Word(Set.of(), Set.of(), Set.of());

        Word plus(Word other) {
            return new Word(union(clientsIn, other.clientsIn), union(peersIn, other.peersIn), union(out, other.out));
        }
    }

    /** Who gets in at one member's ports. */
    private record Doors(Set<ClientKind> clients, Set<ClientKind> peers, Set<ClientKind> served, boolean apiServer) {}

    /** No look shows which TLS versions a client speaks, so only the canary guards those, and only if they connect. */
    private static final ModelClient UNKNOWABLE = new ModelClient(ClientKind.OLD_PROTOCOL, ModelClient.Habit.SILENT);

    private final Trial trial;
    /** By member, as the open run found them. An undo may take away what the run gave, and give back what it took. */
    private final Map<String, Doors> found = new HashMap<>();

    private boolean runIsOpen;
    /** A restart may come between a run that has changed nothing yet and its resume, and leaves that run open. */
    private boolean openRunWrites;

    private Word ofTheRun = Word.NONE;
    private Word word = Word.NONE;

    Doorkeeper(Trial trial) {
        this.trial = trial;
    }

    Doorkeeper(Trial trial, Doorkeeper earlier) {
        this(trial);
        found.putAll(earlier.found);
        runIsOpen = earlier.runIsOpen;
        openRunWrites = earlier.openRunWrites;
        ofTheRun = earlier.ofTheRun;
    }

    List<Object> state() {
        return runIsOpen ? List.of(Map.copyOf(found), openRunWrites, ofTheRun) : List.of();
    }

    /** A word lasts as long as the run that it was given for, and no longer. */
    void commandBegins(Word given) {
        word = runIsOpen ? ofTheRun.plus(given) : given;
    }

    /** A run begins, or turns back. */
    void runOpens(Run run) {
        if (runIsOpen && openRunWrites && !run.kind().writes()) {
            return;
        }
        boolean fresh = !runIsOpen || !openRunWrites;
        openRunWrites = run.kind().writes();
        if (fresh) {
            trial.cluster.hosts.forEach(member -> found.put(member.name, doors(member, member.running)));
        }
        runIsOpen = true;
        ofTheRun = word;
    }

    void runCloses(Run run) {
        runIsOpen &= openRunWrites && !run.kind().writes();
    }

    void watch(ModelMember member, Runnable change) {
        Doors before = doors(member, true);
        change.run();
        Doors after = doors(member, true);
        if (after.equals(before)) {
            return;
        }
        Doors first = found.getOrDefault(member.name, before);
        // A member that joined by hand may first have to trust the plan's CA, as the others do.
        Set<ClientKind> peersIn =
                member.joined ? union(word.peersIn, ClientKind.certifiedBy(trial.workspace.folder)) : word.peersIn;
        trial.judge.require(
                union(union(before.clients, first.clients), word.clientsIn).containsAll(after.clients)
                        && union(union(before.peers, first.peers), peersIn).containsAll(after.peers),
                Promise.NOBODY_IS_LET_IN_UNASKED);
        trial.judge.require(
                turnedAway(member).stream()
                        .noneMatch(client -> client.habit() != ModelClient.Habit.OCCASIONAL
                                && client.kind() != ClientKind.OLD_PROTOCOL
                                && before.served.contains(client.kind())
                                && !word.out.contains(client.kind())),
                Promise.NOBODY_IS_LOCKED_OUT_UNASKED);
        // No word about a CA covers Kubernetes, whose files and restarts are the run's own job.
        trial.judge.require(
                after.apiServer
                        || !before.apiServer
                        || (trial.waivesClients && member.chain(Side.CLIENT).isEmpty()),
                Promise.NOBODY_IS_LOCKED_OUT_UNASKED);
    }

    /** A client that no look sees may be turned away until the canary shows it, but not by a run that finishes. */
    void runFinishes() {
        trial.judge.require(
                trial.cluster.members().stream()
                        .flatMap(member -> turnedAway(member).stream())
                        .allMatch(client -> word.out.contains(client.kind()) || client.equals(UNKNOWABLE)),
                Promise.NOBODY_IS_LOCKED_OUT_UNASKED);
    }

    /** Whether the member's log shows a rejected client of the kind that this canary looks for. */
    boolean logShows(ModelMember member, Step.Canary canary) {
        return turnedAway(member).stream()
                .filter(client -> client.habit() != ModelClient.Habit.SILENT)
                .anyMatch(client -> canary == Step.Canary.ANY
                        || canary == (client.kind().usesTls() ? Step.Canary.OLD_CA : Step.Canary.PLAINTEXT));
    }

    private List<ModelClient> turnedAway(ModelMember member) {
        Set<ClientKind> served = ClientKind.served(member, trial.cluster.day);
        Doors first = found.get(member.name);
        return trial.cluster.clients.stream()
                .filter(client ->
                        first != null && first.served.contains(client.kind()) && !served.contains(client.kind()))
                .toList();
    }

    /** @param connected false for a member that is down, to which no client is connected */
    private Doors doors(ModelMember member, boolean connected) {
        return new Doors(
                ClientKind.admitted(member.boot, Side.CLIENT),
                ClientKind.admitted(member.boot, Side.PEER),
                connected ? ClientKind.served(member, trial.cluster.day) : Set.of(),
                member.apiServerWorks(trial.cluster.day));
    }

    private static Set<ClientKind> union(Set<ClientKind> some, Set<ClientKind> others) {
        Set<ClientKind> all = EnumSet.noneOf(ClientKind.class);
        all.addAll(some);
        all.addAll(others);
        return all;
    }
}
