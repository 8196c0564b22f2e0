package io.etcdtls.simulation;

import static org.assertj.core.api.Assertions.assertThat;

import io.etcdtls.lifecycle.Exit;
import io.etcdtls.survey.Addressing;
import java.util.List;
import java.util.Map;

/**
 * A cluster, and the job that its operator sets out to do.
 *
 * @param clean the job done with no fault, which says how many moments there are for one to strike
 */
record Scenario(String name, Trial start, Command job, Trial clean) {
    static Scenario of(String name, Trial start, Command job) {
        Trial clean = new Trial(start, List.of(), 1);
        assertThat(clean.run(job)).as("%s: %s", name, clean).contains(Exit.DONE);
        return new Scenario(name, start, job, clean);
    }

    /** A migration, the rotations of the cluster that it leaves, and the undoing of both. */
    static List<Scenario> rolling(int voters, int learners) {
        String shape = ", " + voters + " voters" + (learners == 0 ? "" : " and a learner");
        Trial secure = Trial.after(voters, learners, Command.MIGRATE_AND_CLOSE);
        Trial twoCas = Trial.after(voters, learners, Command.MIGRATE_AND_CLOSE, Command.NEW_CA);
        return List.of(
                of("migrate" + shape, Trial.after(voters, learners), Command.MIGRATE_AND_CLOSE),
                of("close" + shape, Trial.after(voters, learners, Command.MIGRATE), Command.MIGRATE_AND_CLOSE),
                of("renew" + shape, secure, Command.RENEW),
                of("new CA" + shape, secure, Command.NEW_CA),
                of("drop the old CA" + shape, twoCas, Command.DROP_OLD_CA),
                of("undo a migration" + shape, secure, Command.ROLLBACK),
                of("undo a new CA" + shape, twoCas, Command.ROLLBACK),
                of("revert" + shape, twoCas, Command.REVERT));
    }

    /** Clusters that began on TLS, the rotation that cannot cross-sign, and the jobs that restart nothing. */
    static List<Scenario> special(int voters) {
        String shape = ", " + voters + " voters";
        Trial autoTls = Trial.setUp(voters, ModelMember::useAutoTls);
        Trial kubeadm = Trial.setUp(voters, ModelMember::useKubeadm);
        Trial kubeadmTwoCas = kubeadm.then(Command.NEW_CA);
        Trial keyless = Trial.after(voters, 0);
        keyless.workspace.folder = Folder.KEYLESS;
        keyless = keyless.then(Command.MIGRATE_AND_CLOSE);
        Trial trustsBoth = keyless.then(Command.NEW_CA);
        trustsBoth.waivesClients = true;
        Trial exported = Trial.after(voters, 0, Command.MIGRATE_AND_CLOSE);
        exported.operator.installExport();
        Trial growing = Trial.after(voters, 0, Command.MIGRATE_AND_CLOSE, Command.NEW_CA);
        growing.operator.prepareHost();
        return List.of(
                of("leave auto-tls" + shape, autoTls, Command.MIGRATE),
                of("go back to auto-tls" + shape, autoTls.then(Command.MIGRATE), Command.ROLLBACK),
                of("kubeadm, renew" + shape, kubeadm, Command.RENEW),
                of("kubeadm, new CA" + shape, kubeadm, Command.NEW_CA),
                of("kubeadm, drop the old CA" + shape, kubeadmTwoCas, Command.DROP_OLD_CA),
                of("new CA without the old key" + shape, keyless, Command.NEW_CA),
                of("go on to the new CA's leaves" + shape, trustsBoth, Command.NEW_CA),
                of(
                        "plaintext to loopback" + shape,
                        Trial.after(voters, 0, Command.MIGRATE),
                        Command.MIGRATE_TO_LOOPBACK),
                of(
                        "open plaintext again" + shape,
                        Trial.after(voters, 0, Command.MIGRATE_TO_LOOPBACK),
                        Command.MIGRATE_AND_OPEN),
                of("hand over" + shape, exported, Command.HANDOVER),
                of("enroll" + shape, growing, Command.ENROLL));
    }

    /** The changes that are no change of certificates alone. */
    static List<Scenario> policies(int voters) {
        String shape = ", " + voters + " voters";
        Trial secure = Trial.after(voters, 0, Command.MIGRATE_AND_CLOSE);
        Map<String, String> newest = Map.of("tls-min-version", "TLS1.3", "tls-max-version", "");
        Addressing moved = new Addressing(List.of(), Map.of("m2", ModelMember.secondAddress(1)));
        Trial oldest = planned(secure, Map.of("tls-max-version", "TLS1.2"), Addressing.NONE)
                .then(Command.MIGRATE_AND_CLOSE);
        Trial stranded = planned(secure, Map.of(), moved);
        stranded.cluster.named("m2").renumbered = true;
        stranded.cluster.restart(stranded.cluster.named("m2"));
        stranded.judge.earlierRunsAreFinal();
        Trial edited = secure.then();
        edited.operator.raiseTheQuota();
        return List.of(
                of("settings" + shape, planned(secure, newest, Addressing.NONE), Command.MIGRATE_AND_CLOSE),
                of(
                        "settings with no version in common" + shape,
                        planned(oldest, newest, Addressing.NONE),
                        Command.MIGRATE_AND_CLOSE),
                of(
                        "another name" + shape,
                        planned(secure, Map.of(), new Addressing(List.of(Folder.NAME), Map.of())),
                        Command.MIGRATE_AND_CLOSE),
                of("another address" + shape, planned(secure, Map.of(), moved), Command.MIGRATE_AND_CLOSE),
                of("an address that is gone" + shape, stranded, Command.MIGRATE_AND_CLOSE),
                of("revoke" + shape, secure, Command.REVOKE),
                of("restart" + shape, edited, Command.RESTART));
    }

    private static Trial planned(Trial earlier, Map<String, String> settings, Addressing addressing) {
        Trial trial = earlier.then();
        trial.operator.plan(settings, addressing);
        return trial;
    }

    static List<Scenario> rescues(int voters) {
        Trial byHand = Trial.after(voters, 0);
        byHand.cluster.hosts.forEach(
                member -> member.registered = List.of(member.registered.get(0).https()));
        byHand.cluster.hosts.forEach(byHand.cluster::restart);
        Trial oneUrl = Trial.after(voters, 0);
        oneUrl.cluster.hosts.get(1).registered =
                List.of(oneUrl.cluster.hosts.get(1).registered.get(0).https());
        Trial expired = Trial.after(voters, 0, Command.MIGRATE_AND_CLOSE, Command.RENEW_BRIEFLY);
        expired.cluster.day = 10;
        expired.cluster.hosts.forEach(expired.cluster::restart);
        return List.of(
                of("rescue, every URL updated by hand, " + voters + " voters", byHand, Command.RESCUE),
                of("rescue, one URL updated by hand, " + voters + " voters", oneUrl, Command.RESCUE),
                of("rescue, expired, " + voters + " voters", expired, Command.RESCUE));
    }

    int chances(Fault.Kind kind) {
        return switch (kind.target) {
            case WRITE -> clean.faults.writes;
            case ACTION -> clean.faults.actions;
            case LOOK -> clean.faults.looks;
            case COMMAND -> clean.faults.commands;
            case MEMBER -> start.cluster.hosts.size();
        };
    }
}
