package io.etcdtls.simulation;

import io.etcdtls.cluster.Goal;
import io.etcdtls.command.Enroll;
import io.etcdtls.command.Handover;
import io.etcdtls.command.Migrate;
import io.etcdtls.command.Rescue;
import io.etcdtls.command.Restart;
import io.etcdtls.command.Resume;
import io.etcdtls.command.Revert;
import io.etcdtls.command.Revoke;
import io.etcdtls.command.Rollback;
import io.etcdtls.command.Rotate;
import io.etcdtls.lifecycle.Operation;
import io.etcdtls.planfile.Plan;
import java.nio.file.Path;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;

/** What an operator does. */
enum Command {
    MIGRATE(workspace -> new Migrate(workspace.plan(Goal.Plaintext.KEEP))),
    MIGRATE_TO_LOOPBACK(workspace -> new Migrate(workspace.plan(Goal.Plaintext.LOOPBACK))),
    MIGRATE_AND_OPEN(workspace -> new Migrate(workspace.plan(Goal.Plaintext.OPEN))),
    MIGRATE_AND_CLOSE(workspace -> new Migrate(workspace.plan(Goal.Plaintext.CLOSE))),
    RENEW(workspace -> rotate(workspace, Folder.RENEWED)),
    RENEW_BRIEFLY(workspace -> rotate(workspace, Folder.BRIEF)),
    NEW_CA(workspace -> rotate(workspace, Folder.NEW_CA)),
    DROP_OLD_CA(workspace -> new Rotate(workspace.plan(Goal.Plaintext.CLOSE), Optional.empty(), true)),
    RESCUE(workspace -> Rescue.of(
            workspace.plan(Goal.Plaintext.KEEP).members(),
            (workspace.folder == Folder.NEW_CA ? Folder.NEW_CA : Folder.RENEWED).certificates,
            Path.of(""),
            Plan.Connection.DEFAULT)),
    REVERT(workspace -> new Revert(workspace.plan(Goal.Plaintext.CLOSE))),
    HANDOVER(workspace -> new Handover(workspace.plan(Goal.Plaintext.CLOSE))),
    ENROLL(workspace -> new Enroll(workspace.plan(Goal.Plaintext.CLOSE), workspace.newHost())),
    REVOKE(workspace -> new Revoke(workspace.plan(Goal.Plaintext.CLOSE), Folder.LEAKED)),
    RESTART(workspace -> new Restart(workspace.plan(Goal.Plaintext.CLOSE))),
    RESUME(workspace -> new Resume(workspace.plan(Goal.Plaintext.CLOSE))),
    ROLLBACK(workspace -> new Rollback(workspace.plan(Goal.Plaintext.CLOSE))),
    /** Not a command of the tool's: the next one has only the hosts to go by. */
    LOSE_THE_JOURNAL(workspace -> {
        throw new IllegalStateException("no operation");
    });

    @SuppressWarnings("ImmutableEnumChecker")
    final Function<ModelWorkspace, Operation> operation;

    Command(Function<ModelWorkspace, Operation> operation) {
        this.operation = operation;
    }

    /** The certificates that a rotation brings. */
    Folder folder() {
        return this == NEW_CA ? Folder.NEW_CA : this == RENEW_BRIEFLY ? Folder.BRIEF : Folder.RENEWED;
    }

    /** Whom it asks to let in or lock out. Closing plaintext is no word for a client that still uses it. */
    Doorkeeper.Word word(Trial trial) {
        Set<ClientKind> none = Set.of();
        return switch (this) {
            case MIGRATE_AND_OPEN -> new Doorkeeper.Word(ClientKind.ALL, none, none);
            case MIGRATE_TO_LOOPBACK -> new Doorkeeper.Word(Set.of(ClientKind.PLAINTEXT_ON_LOOPBACK), none, none);
            case RENEW, RENEW_BRIEFLY, NEW_CA ->
                new Doorkeeper.Word(ClientKind.certifiedBy(folder()), ClientKind.certifiedBy(folder()), none);
            case DROP_OLD_CA ->
                new Doorkeeper.Word(
                        none,
                        none,
                        ClientKind.certifiedBy(trial.workspace.folder == Folder.NEW_CA ? Folder.FIRST : Folder.NEW_CA));
            case REVERT -> new Doorkeeper.Word(ClientKind.ALL, ClientKind.ALL, ClientKind.ON_TLS);
            case REVOKE -> new Doorkeeper.Word(none, none, Set.of(ClientKind.LEAKED));
            case ROLLBACK -> trial.judge.admittedBefore();
            case MIGRATE, MIGRATE_AND_CLOSE, RESCUE, HANDOVER, ENROLL, RESTART, RESUME, LOSE_THE_JOURNAL ->
                Doorkeeper.Word.NONE;
        };
    }

    private static Operation rotate(ModelWorkspace workspace, Folder folder) {
        return new Rotate(workspace.plan(Goal.Plaintext.CLOSE), Optional.of(folder.certificates), false);
    }
}
