package io.etcdtls.simulation;

import io.etcdtls.cluster.Goal;
import io.etcdtls.cluster.Side;
import io.etcdtls.cluster.Url;
import io.etcdtls.command.Status;
import io.etcdtls.planfile.Plan;
import java.util.List;

/** An operator who knows nothing of what has happened, and runs whatever status names. */
final class Advice {
    private static final int COMMANDS = 5;

    private Advice() {}

    static void follow(Trial trial) {
        // No command can move a client, and one that a run names is the operator's to move.
        trial.cluster.clients = List.of();
        // Nor can a command decide on the operator's own edit. This one was undone after a process had started with it.
        for (ModelMember member : trial.cluster.members()) {
            if (member.running
                    && member.boot.settings.has("snapshot-count")
                    && !member.disk.settings.has("snapshot-count")) {
                trial.cluster.restart(member);
                trial.pass(5000);
            }
        }
        // A plan whose every host has left the cluster has nobody to ask, so the operator writes another.
        if (trial.cluster.members().stream().noneMatch(member -> trial.workspace.members.contains(member.name))) {
            trial.workspace.listMembers();
        }
        for (int run = 0; trial.judge.broken.isEmpty(); run++) {
            nameTheJoinersFolder(trial);
            Plan plan = trial.workspace.plan(Goal.Plaintext.KEEP);
            Status status = Status.of(plan, new ModelConnection(trial, plan, false), trial.workspace, trial.rules);
            trial.judge.tell("status: " + status.differences());
            if (status.next().isEmpty() || run == COMMANDS) {
                trial.judge.require(
                        status.differences().isEmpty() && asPlanned(trial),
                        Promise.FOLLOWING_THE_ADVICE_ENDS_AS_PLANNED);
                return;
            }
            obey(trial, status.next().get());
        }
    }

    /** Once only members that were set up by hand are left, their operator knows which CA they are from. */
    private static void nameTheJoinersFolder(Trial trial) {
        String leaf = trial.cluster.members().get(0).leaf();
        if (trial.cluster.members().stream().allMatch(member -> member.joined)
                && !leaf.isEmpty()
                && !Disks.trusts(trial.workspace.folder.digest("ca", ""), leaf, 0)) {
            trial.workspace.folder = trial.workspace.folder == Folder.NEW_CA ? Folder.FIRST : Folder.NEW_CA;
        }
    }

    /** By the model's own state. */
    private static boolean asPlanned(Trial trial) {
        return trial.cluster.everyLinkWorks()
                && trial.cluster.members().stream()
                        .allMatch(member -> trial.cluster.serves(member)
                                && trial.workspace.members.contains(member.name)
                                && member.registered.stream().allMatch(Url::secure)
                                && member.disk.settings.listeners(Side.CLIENT).stream()
                                        .anyMatch(Url::secure)
                                && Success.asPlanned(trial.workspace, member));
    }

    private static void obey(Trial trial, String next) {
        trial.waivesClients = next.contains("--ignore-check");

        trial.allowsDowntime |= next.contains("--allow-downtime");
        switch (next.split(" ")[1]) {
            case "plan" -> {
                trial.workspace.listMembers();
                if (next.contains("--certs")) {
                    trial.workspace.folder = Folder.valueOf(next.replaceFirst(".* ", ""));
                }
            }
            case "resume" -> WayOut.succeeds(trial, Command.RESUME, false);
            case "rollback" -> WayOut.succeeds(trial, Command.ROLLBACK, false);
            case "migrate" -> WayOut.succeeds(trial, Command.MIGRATE, false);
            case "restart" -> WayOut.succeeds(trial, Command.RESTART, false);
            case "rescue" -> trial.run(Command.RESCUE);
            // For a member that is down, the audit says to bring it back.
            case "audit" -> {
                List<ModelMember> down = trial.cluster.members().stream()
                        .filter(member -> !member.running)
                        .toList();
                trial.judge.require(!down.isEmpty(), Promise.FOLLOWING_THE_ADVICE_ENDS_AS_PLANNED);
                down.forEach(trial.cluster::restart);
                trial.pass(5000);
            }
            case "rotate" ->
                WayOut.succeeds(
                        trial,
                        next.contains("--drop-old-ca")
                                ? Command.DROP_OLD_CA
                                : next.contains("--certs") ? Command.NEW_CA : Command.RENEW,
                        false);
            default -> trial.judge.require(false, Promise.FOLLOWING_THE_ADVICE_ENDS_AS_PLANNED);
        }
    }
}
