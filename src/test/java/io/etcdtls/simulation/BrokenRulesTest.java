package io.etcdtls.simulation;

import static org.assertj.core.api.Assertions.assertThat;

import io.etcdtls.cluster.Goal;
import io.etcdtls.cluster.Url;
import io.etcdtls.lifecycle.Exit;
import io.etcdtls.lifecycle.Rules;
import io.etcdtls.machine.Gate;
import io.etcdtls.machine.Observation;
import io.etcdtls.machine.Progress;
import io.etcdtls.machine.QuorumGate;
import io.etcdtls.machine.Run;
import io.etcdtls.machine.Verdict;
import io.etcdtls.planner.FileState;
import io.etcdtls.planner.MemberState;
import io.etcdtls.planner.Schedule;
import io.etcdtls.planner.Step;
import io.etcdtls.survey.ClientList;
import io.etcdtls.survey.Survey;
import io.etcdtls.tls.Wanted;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** A promise that cannot fail proves nothing, so each test here breaks a rule and expects the simulation to notice. */
class BrokenRulesTest {
    private static final Gate NO_GATE = new Gate() {
        @Override
        public Verdict before(Run run, Progress progress, int step, Observation seen) {
            return Verdict.proceed("");
        }

        @Override
        public Verdict after(Run run, Progress progress, int step, Observation seen) {
            return Verdict.proceed("");
        }
    };

    static Rules gated(Gate gate) {
        return new KeptRules() {
            @Override
            public Gate gate() {
                return gate;
            }
        };
    }

    static Rules planning(UnaryOperator<List<Step>> change) {
        return new KeptRules() {
            @Override
            public Schedule plan(Survey survey, Wanted wanted) {
                Schedule sound = super.plan(survey, wanted);
                return new Schedule(change.apply(sound.steps()), sound.contents());
            }
        };
    }

    private static Trial migrate(int size, Rules rules) {
        Trial trial = Trial.after(size, 0);
        trial.rules = rules;
        trial.run(Command.MIGRATE);
        return trial;
    }

    @ParameterizedTest
    @ValueSource(ints = {3, 5, 7})
    void withoutTheGateItFindsTheOutage(int size) {
        assertThat(migrate(size, gated(NO_GATE)).judge.broken).contains(Promise.NO_STEP_COSTS_QUORUM);
    }

    @ParameterizedTest
    @ValueSource(ints = {3, 5, 7})
    void withAllUrlsUpdatedAtOnceItFindsTheOutage(int size) {
        Trial urlsOnly = migrate(
                size,
                planning(steps -> allUrlsFirst(steps, size, Step.Guard.PATIENT).subList(0, size)));
        assertThat(urlsOnly.cluster.hosts).as("health stays green").allMatch(urlsOnly.cluster::serves);
        assertThat(urlsOnly.judge.broken)
                .contains(Promise.QUORUM_WOULD_STAND_ON_NEW_CONNECTIONS)
                .doesNotContain(Promise.NO_STEP_COSTS_QUORUM);
        assertThat(migrate(size, planning(steps -> allUrlsFirst(steps, size, Step.Guard.PATIENT))).judge.broken)
                .contains(Promise.NO_STEP_COSTS_QUORUM);
    }

    @Test
    void theGateTurnsThatOrderBackInTime() {
        Trial trial = migrate(3, planning(steps -> allUrlsFirst(steps, 3, Step.Guard.FULL)));
        assertThat(trial.judge.story).endsWith(Exit.ROLLED_BACK);
        assertThat(trial.judge.broken).isEmpty();
    }

    /** The order of the well-known guides: every member update, and only then the restarts. */
    private static List<Step> allUrlsFirst(List<Step> sound, int size, Step.Guard guard) {
        List<Step> steps = new ArrayList<>();
        for (Step step : sound.subList(0, size)) {
            steps.add(move(step, 0, guard, false, step.before(), secured(step.before())));
        }
        for (Step step : sound) {
            steps.add(move(step, step.stage(), guard, true, secured(step.before()), secured(step.after())));
        }
        return steps;
    }

    private static MemberState secured(MemberState state) {
        return new MemberState(state.peerUrls().stream().map(Url::https).toList(), state.files(), state.settings());
    }

    private static Step move(
            Step step, int stage, Step.Guard guard, boolean restart, MemberState from, MemberState to) {
        return new Step(
                step.member(),
                step.title(),
                stage,
                guard,
                restart,
                restart,
                Step.Canary.NONE,
                false,
                from,
                to,
                Map.of(),
                Optional.empty());
    }

    private static Set<Promise> brokenBy(Trial start, Rules rules, Command... commands) {
        Trial trial = new Trial(start, List.of(), 1);
        trial.rules = rules;
        List.of(commands).forEach(trial::run);
        return trial.judge.broken;
    }

    private static Rules without(Predicate<Step> dropped) {
        return planning(steps -> steps.stream().filter(dropped.negate()).toList());
    }

    @Test
    void withAKeepThatOpensItFindsTheStrangersLetIn() {
        Rules opening = new KeptRules() {
            @Override
            public Schedule plan(Survey survey, Wanted wanted) {
                return super.plan(
                        survey,
                        wanted.securing(
                                survey, survey.readable(), Goal.of(Goal.Plaintext.OPEN), wanted.supply(), true));
            }
        };
        assertThat(brokenBy(Trial.after(3, 0, Command.MIGRATE_AND_CLOSE), opening, Command.MIGRATE))
                .containsExactly(Promise.NOBODY_IS_LET_IN_UNASKED);
    }

    @ParameterizedTest
    @CsvSource({"PLAINTEXT, SILENT, MIGRATE_AND_CLOSE", "OLD_CA, BUSY, ROLLBACK"})
    void withoutTheLookItFindsTheClientLockedOut(ClientKind kind, ModelClient.Habit habit, Command command) {
        Trial start = Trial.after(3, 0, Command.MIGRATE);
        start.cluster.clients = List.of(new ModelClient(kind, habit));
        assertThat(new Trial(start, List.of(), 1).run(command)).contains(Exit.REFUSED);

        Trial blind = new Trial(start, List.of(), 1);
        blind.showClients(() -> ClientList.NONE);
        blind.run(command);
        assertThat(blind.judge.broken).containsExactly(Promise.NOBODY_IS_LOCKED_OUT_UNASKED);
    }

    @Test
    void withoutTheCanaryItFindsTheOccasionalClientLockedOut() {
        Trial start = Trial.after(3, 0, Command.MIGRATE);
        start.cluster.clients = List.of(new ModelClient(ClientKind.PLAINTEXT, ModelClient.Habit.OCCASIONAL));
        assertThat(new Trial(start, List.of(), 1).run(Command.MIGRATE_AND_CLOSE))
                .contains(Exit.ROLLED_BACK);

        Rules unwatched = planning(steps -> steps.stream()
                .map(step -> move(step, step.stage(), step.guard(), true, step.before(), step.after()))
                .toList());
        assertThat(brokenBy(start, unwatched, Command.MIGRATE_AND_CLOSE))
                .containsExactly(Promise.NOBODY_IS_LOCKED_OUT_UNASKED);
    }

    @Test
    void withoutItsRestartItFindsTheApiServerLockedOut() {
        assertThat(brokenBy(
                        Trial.setUp(3, ModelMember::useKubeadm),
                        without(step -> step.apiServer().isPresent()),
                        Command.NEW_CA,
                        Command.DROP_OLD_CA))
                .containsExactly(Promise.NOBODY_IS_LOCKED_OUT_UNASKED);
    }

    @ParameterizedTest
    @CsvSource({"MIGRATE, MIGRATE_AND_CLOSE", "MIGRATE_AND_CLOSE, RENEW"})
    void withAPlannerThatForgetsAMemberItFindsTheFalseSuccess(Command earlier, Command command) {
        assertThat(brokenBy(
                        Trial.after(3, 0, earlier),
                        without(step -> step.member().equals("m2")),
                        command))
                .containsExactly(Promise.SUCCESS_IS_WHAT_THE_CLUSTER_SHOWS);
    }

    @Test
    void withoutTheLastStepsItFindsTheLentPairLeftInTheDataFolder() {
        assertThat(brokenBy(
                        Trial.setUp(3, ModelMember::useAutoTls),
                        planning(steps -> steps.subList(0, steps.size() - 1)),
                        Command.MIGRATE))
                .containsExactly(Promise.DATA_FOLDER_IS_LEFT_AS_IT_WAS);
    }

    @Test
    void itFindsAnyOtherFileInTheDataFolderThoughItIsRemovedAgain() {
        Rules littering = planning(steps -> {
            Step first = steps.get(0);
            MemberState clean = holding(first.before(), "");
            MemberState littered = holding(first.before(), Disks.keep("a note"));
            return Stream.concat(
                            Stream.of(
                                    move(first, 0, first.guard(), false, clean, littered),
                                    move(first, 0, first.guard(), false, littered, clean)),
                            steps.stream())
                    .toList();
        });
        assertThat(migrate(3, littering).judge.broken).containsExactly(Promise.DATA_FOLDER_IS_LEFT_AS_IT_WAS);
    }

    private static MemberState holding(MemberState state, String digest) {
        return new MemberState(
                state.peerUrls(), List.of(new FileState(ModelMember.DATA + "/note", digest, "", "")), Map.of());
    }

    @Test
    void withoutTheLockItFindsTheHostsChangedByAnybody() {
        Trial trial = Trial.after(3, 0);
        trial.locks = false;
        trial.run(Command.MIGRATE);
        assertThat(trial.judge.broken).containsExactly(Promise.ONLY_THE_HOLDER_OF_THE_LOCK_CHANGES_A_HOST);
    }

    private static Set<Promise> brokenByAnyOne(Fault.Kind kind, Consumer<Trial> breakARule) {
        Scenario migration = Scenario.of("migrate", Trial.after(3, 0), Command.MIGRATE_AND_CLOSE);
        Set<Promise> broken = EnumSet.noneOf(Promise.class);
        for (int at = 0; at < migration.chances(kind); at++) {
            Trial trial = new Trial(migration.start(), List.of(new Fault(kind, at)), at);
            breakARule.accept(trial);
            trial.run(migration.job());
            broken.addAll(WayOut.check(trial, migration.job()).judge.broken);
        }
        return broken;
    }

    @Test
    void withoutTheLookBeforeARestartItFindsTheForeignSettingAndTheLostWrites() {
        assertThat(brokenByAnyOne(Fault.Kind.SETTING_IS_EDITED, trial -> trial.looksBeforeARestart = false))
                .contains(Promise.NO_RESTART_APPLIES_A_SETTING_THAT_IS_NOT_OURS)
                .doesNotContain(Promise.NO_ACKNOWLEDGED_WRITE_IS_LOST);
        assertThat(brokenByAnyOne(Fault.Kind.FORCE_NEW_CLUSTER_IS_ADDED, trial -> trial.looksBeforeARestart = false))
                .contains(Promise.NO_ACKNOWLEDGED_WRITE_IS_LOST);
    }

    @ParameterizedTest
    @CsvSource({"true,SOME_COMMAND_FINISHES_THE_RUN", "false,SOME_COMMAND_UNDOES_THE_RUN"})
    void withAGateThatInsistsOnTheFirstMembersItFindsTheRunStuck(boolean forward, Promise promise) {
        Gate real = new QuorumGate();
        Gate insisting = new Gate() {
            @Override
            public Verdict before(Run run, Progress progress, int step, Observation seen) {
                return progress.forward() == forward && !run.left().isEmpty()
                        ? Verdict.refuse(Verdict.Cause.OTHERS, "the membership has changed")
                        : real.before(run, progress, step, seen);
            }

            @Override
            public Verdict after(Run run, Progress progress, int step, Observation seen) {
                return real.after(run, progress, step, seen);
            }
        };
        assertThat(brokenByAnyOne(Fault.Kind.MEMBER_IS_REMOVED, trial -> trial.rules = gated(insisting)))
                .contains(promise);
    }
}
