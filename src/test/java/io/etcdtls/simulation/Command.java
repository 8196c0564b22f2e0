package io.etcdtls.simulation;

import io.etcdtls.cluster.Goal;
import io.etcdtls.command.Migrate;
import io.etcdtls.command.Rescue;
import io.etcdtls.command.Resume;
import io.etcdtls.command.Revert;
import io.etcdtls.command.Rollback;
import io.etcdtls.command.Rotate;
import io.etcdtls.lifecycle.Operation;
import io.etcdtls.planfile.Plan;
import java.nio.file.Path;
import java.util.Optional;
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
            Folder.RENEWED.certificates,
            Path.of(""),
            Plan.Connection.DEFAULT)),
    REVERT(workspace -> new Revert(workspace.plan(Goal.Plaintext.CLOSE))),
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

    private static Operation rotate(ModelWorkspace workspace, Folder folder) {
        return new Rotate(workspace.plan(Goal.Plaintext.CLOSE), Optional.of(folder.certificates), false);
    }
}
