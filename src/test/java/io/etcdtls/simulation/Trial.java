package io.etcdtls.simulation;

import static org.assertj.core.api.Assertions.assertThat;

import io.etcdtls.audit.Audit;
import io.etcdtls.lifecycle.Consent;
import io.etcdtls.lifecycle.Exit;
import io.etcdtls.lifecycle.Lifecycle;
import io.etcdtls.lifecycle.Reporter;
import io.etcdtls.lifecycle.Rules;
import io.etcdtls.lifecycle.Waivers;
import io.etcdtls.machine.Run;
import io.etcdtls.planner.MemberState;
import io.etcdtls.rollout.RestartPreview;
import io.etcdtls.survey.ClientList;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Random;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.function.Supplier;
import java.util.stream.Stream;

/** One cluster's life: the product's lifecycle runs whole commands on the model, with faults. */
final class Trial {
    private record Late(long at, String kind, Runnable effect) {}

    final Random random;
    final ModelCluster cluster;
    final ModelWorkspace workspace;
    final ModelOperator operator = new ModelOperator(this);
    final Judge judge;
    final Faults faults;
    Rules rules = new KeptRules();
    /** Turned off only to show that the simulation notices. */
    boolean looksBeforeARestart = true;

    /** Likewise. */
    boolean locks = true;

    /** What a look shows in place of the model's clients. */
    Optional<Supplier<ClientList>> shownClients = Optional.empty();
    /** Whether the operator lowers the checks that guard clients. */
    boolean waivesClients;

    boolean canarySang;
    boolean allowsDowntime;
    int restarts;
    int handOvers;

    /** What the last command refused, if it did. */
    Audit refusal = new Audit(List.of());

    private final List<Late> late = new ArrayList<>();

    Trial(ModelCluster cluster) {
        this.random = new Random(0);
        this.cluster = cluster;
        this.workspace = new ModelWorkspace(this);
        this.judge = new Judge(this);
        this.faults = new Faults(this, List.of());
        this.allowsDowntime = cluster.voters() < 3;
    }

    /** Goes on from where another trial stands, and leaves that one as it is. */
    Trial(Trial earlier, List<Fault> faults, long seed) {
        this.random = new Random(seed);
        this.cluster = earlier.cluster.copy(random);
        this.workspace = new ModelWorkspace(this, earlier.workspace);
        this.judge = new Judge(this, earlier.judge);
        this.faults = new Faults(this, faults);
        this.rules = earlier.rules;
        this.looksBeforeARestart = earlier.looksBeforeARestart;
        this.allowsDowntime = earlier.allowsDowntime;
        this.waivesClients = earlier.waivesClients;
    }

    /** A plaintext cluster after these commands, each of which has to succeed. */
    static Trial after(int voters, int learners, Command... commands) {
        return new Trial(ModelCluster.plaintext(voters, learners)).then(commands);
    }

    /** A cluster whose members were all set up in this way. */
    static Trial setUp(int voters, Consumer<ModelMember> way) {
        Trial trial = after(voters, 0);
        trial.cluster.hosts.forEach(way);
        return trial;
    }

    /** A copy, after these commands. */
    Trial then(Command... commands) {
        Trial trial = new Trial(this, List.of(), 0);
        for (Command command : commands) {
            assertThat(trial.run(command)).as("%s", trial).contains(Exit.DONE);
        }
        assertThat(trial.judge.broken).as("%s", trial).isEmpty();
        return trial;
    }

    void showClients(Supplier<ClientList> shown) {
        shownClients = Optional.of(shown);
    }

    /** One process of the tool. Empty if it crashed. */
    Optional<Exit> run(Command command) {
        return run(command, false, judge);
    }

    Optional<Exit> run(Command command, boolean dryRun, Reporter reporter) {
        judge.tell(waivesClients ? command + " --ignore-check" : command);
        pass(500 + random.nextInt(2000));
        if (command == Command.LOSE_THE_JOURNAL) {
            // Somebody who has lost the journal has also lost the seconds in which a call could still land.
            pass(5000);
            workspace.loseJournal();
            judge.forgetUnrecordedRuns();
            return Optional.of(Exit.DONE);
        }
        refusal = new Audit(List.of());
        int effects = judge.effects;
        boolean quiet = late.isEmpty();
        canarySang = false;
        workspace.wroteBundle = false;
        judge.commandBegins(command);
        try {
            Exit exit = lifecycle(dryRun, reporter).run(command.operation.apply(workspace));
            judge.tell(exit);
            if (exit == Exit.DONE && !dryRun) {
                judge.commandSucceeds();
            }
            judge.require(
                    !quiet || (exit != Exit.REFUSED && exit != Exit.INVALID) || judge.effects == effects,
                    Promise.REFUSED_MEANS_UNCHANGED);
            return Optional.of(exit);
        } catch (Faults.Crash crash) {
            judge.tell("crash");
            return Optional.empty();
        } finally {
            faults.commands++;
        }
    }

    private Lifecycle lifecycle(boolean dryRun, Reporter reporter) {
        return new Lifecycle(
                (plan, folders, discover) -> new ModelConnection(this, plan, discover),
                workspace,
                rules,
                new Waivers(
                        waivesClients ? Set.of("tls-client", "plaintext-client", "address-client") : Set.of(),
                        allowsDowntime),
                new Consent.Unattended(dryRun),
                reporter);
    }

    /** A second command in the middle of a first. Before the first has the lock, it would merely be an earlier one. */
    void runRival() {
        if (cluster.hosts.stream()
                .anyMatch(host -> host.lockHolder.isPresent() && host.listed && host.answersSsh(cluster.now))) {
            Command rival =
                    List.of(Command.RESUME, Command.ROLLBACK, Command.REVERT).get(random.nextInt(3));
            judge.require(
                    lifecycle(false, Reporter.SILENT).run(rival.operation.apply(workspace)) == Exit.REFUSED,
                    Promise.ONLY_THE_HOLDER_OF_THE_LOCK_CHANGES_A_HOST);
        }
    }

    /** All that a copy of this trial goes by, but for its clients, its clock and its random numbers. */
    List<Object> state() {
        List<String> runs = Stream.concat(
                        workspace.read().stream().map(known -> known.run().id()),
                        cluster.hosts.stream().flatMap(host -> host.records.keySet().stream()))
                .distinct()
                .sorted()
                .toList();
        return List.of(
                cluster.state(runs),
                workspace.state(runs),
                judge.state(runs::indexOf),
                List.of(allowsDowntime, looksBeforeARestart, rules.getClass()));
    }

    RestartPreview preview(ModelMember member, Run run, MemberState state) {
        RestartPreview preview = member.preview(run, state);
        return looksBeforeARestart ? preview : new RestartPreview(preview.runtime(), List.of(), preview.baseline());
    }

    void pass(long millis) {
        cluster.pass(millis);
        judge.require(!cluster.hasLostAWrite(), Promise.NO_ACKNOWLEDGED_WRITE_IS_LOST);
        land(one -> one.at() <= cluster.now);
    }

    void later(String kind, Runnable effect) {
        late.add(new Late(cluster.now + random.nextInt(4000), kind, effect));
    }

    void land(String kind) {
        land(one -> one.kind().equals(kind));
    }

    private void land(Predicate<Late> due) {
        for (Late one :
                late.isEmpty() ? List.<Late>of() : late.stream().filter(due).toList()) {
            late.remove(one);
            judge.tell("late " + one.kind());
            judge.landing = true;
            one.effect().run();
            judge.landing = false;
        }
    }

    @Override
    public String toString() {
        return judge.broken + "\n" + judge.story();
    }
}
