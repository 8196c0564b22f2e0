package io.etcdtls.simulation;

import static org.assertj.core.api.Assertions.assertThat;

import io.etcdtls.cluster.Url;
import io.etcdtls.lifecycle.Consent;
import io.etcdtls.lifecycle.Exit;
import io.etcdtls.lifecycle.Lifecycle;
import io.etcdtls.lifecycle.Proposal;
import io.etcdtls.lifecycle.Waivers;
import io.etcdtls.planfile.Plan;
import io.etcdtls.survey.ClientList;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import org.junit.jupiter.api.Test;

/** The cluster changes while a person thinks about the question, and then the answer is yes. */
class WaitingQuestionTest {
    private int looks;
    private int effectsAtTheAnswer;
    private boolean began;
    private Optional<ClientList> watched = Optional.empty();

    @Test
    void aYesHoldsForAClusterThatIsAsItWas() {
        assertThat(answer(Trial.after(3, 0), Command.MIGRATE, trial -> trial.pass(3_600_000)))
                .isEqualTo(Exit.DONE);
        assertThat(began).isTrue();
        assertThat(answer(Trial.after(3, 0, Command.MIGRATE), Command.ROLLBACK, trial -> {}))
                .isEqualTo(Exit.DONE);
    }

    @Test
    void aYesDoesNotCoverWhatAnotherRunLeft() {
        assertRefused(Trial.after(3, 0), Command.MIGRATE_AND_CLOSE, trial -> trial.run(Command.MIGRATE));
    }

    @Test
    void certificatesThatRanOutMeanwhileAreNotInstalled() {
        assertRefused(
                Trial.after(3, 0, Command.MIGRATE_AND_CLOSE), Command.RENEW_BRIEFLY, trial -> trial.cluster.day = 10);
    }

    @Test
    void aRollbackDoesNotGoByAnOldMemberList() {
        assertRefused(
                Trial.after(5, 0, Command.MIGRATE),
                Command.ROLLBACK,
                trial -> trial.cluster.hosts.get(4).listed = false);
    }

    @Test
    void aWatchThatThePersonSatThroughIsRepeatedOnlyAfterTheYes() {
        watched = Optional.of(ClientList.NONE);
        Trial trial = Trial.after(3, 0, Command.MIGRATE);
        ClientList.Client late = new ClientList.Client(
                "m1", "192.0.2.50", Url.parseList("http://192.0.2.1:2379").get(0), "http", 1, Optional.empty(), false);
        trial.showClients(() -> new ClientList(List.of(late), List.of(), Duration.ofSeconds(10)));

        // A watch before the question would have seen this client, and refused on the first connection.
        assertRefused(trial, Command.MIGRATE_AND_CLOSE, unchanged -> {});
    }

    @Test
    void anUnattendedRunLooksOnce() {
        assertThat(run(Trial.after(3, 0), Command.MIGRATE, new Consent.Unattended(false)))
                .isEqualTo(Exit.DONE);
        assertThat(looks).isEqualTo(1);
    }

    private void assertRefused(Trial trial, Command command, Consumer<Trial> meanwhile) {
        assertThat(answer(trial, command, meanwhile)).as("%s", trial).isEqualTo(Exit.REFUSED);
        assertThat(looks).isEqualTo(2);
        assertThat(trial.judge.effects).isEqualTo(effectsAtTheAnswer);
        assertThat(began).isFalse();
    }

    private Exit answer(Trial trial, Command command, Consumer<Trial> meanwhile) {
        return run(trial, command, new Consent() {
            @Override
            public boolean dryRun() {
                return false;
            }

            @Override
            public boolean asks() {
                return true;
            }

            @Override
            public boolean toSteps(Plan plan, Proposal.Start proposal, String what) {
                return to(what);
            }

            @Override
            public Optional<ClientList> watched() {
                return watched;
            }

            @Override
            public void stepsBegin() {
                began = true;
            }

            @Override
            public boolean to(String question) {
                meanwhile.accept(trial);
                effectsAtTheAnswer = trial.judge.effects;
                return true;
            }
        });
    }

    private Exit run(Trial trial, Command command, Consent consent) {
        return new Lifecycle(
                        (plan, folders, discover) -> {
                            looks++;
                            return new ModelConnection(trial, plan, discover);
                        },
                        trial.workspace,
                        trial.rules,
                        new Waivers(Set.of(), false),
                        consent,
                        trial.judge)
                .run(command.operation.apply(trial.workspace));
    }
}
