package io.etcdtls.simulation;

import java.util.List;

/** The faults of one schedule, and the moments at which they strike. */
final class Faults {
    /** The end of the tool's process. */
    static final class Crash extends RuntimeException {
        private static final long serialVersionUID = 1L;

        Crash() {
            super("crash", null, false, false);
        }
    }

    int writes;
    int actions;
    int looks;
    int commands;

    private final Trial trial;
    private final ModelCluster cluster;
    private List<Fault> pending;

    Faults(Trial trial, List<Fault> pending) {
        this.trial = trial;
        this.cluster = trial.cluster;
        this.pending = pending;
        for (ModelMember member : cluster.members()) {
            if (strikes(Fault.Kind.WILL_NOT_START_CHANGED, member.number)) {
                Disks.Disk original = member.disk;
                boolean plain = member.registered.get(0).plain();
                cluster.cannotStart = starting -> starting.number == member.number
                        && (plain ? starting.boot.peerListeners.get(0).secure() : !starting.disk.equals(original));
            }
            // A cluster that runs on TLS and cannot dial it would not get past the audit.
            if (strikes(Fault.Kind.CANNOT_DIAL_TLS, member.number)
                    && !cluster.membership().anySecurePeer()) {
                cluster.cannotDialTls = member.number;
            }
        }
    }

    boolean strikes(Fault.Kind kind, int at) {
        for (Fault fault : pending) {
            if (fault.kind() == kind && fault.at() == at) {
                return true;
            }
        }
        return false;
    }

    void crashIf(Fault.Kind kind, int at) {
        if (strikes(kind, at)) {
            throw new Crash();
        }
    }

    void end() {
        pending = List.of();
        cluster.cannotStart = member -> false;
        cluster.cannotDialTls = -1;
    }

    /** The tool looks before every action and every command, so this comes between any two. */
    void beforeLook() {
        int look = looks++;
        for (Fault fault : pending) {
            if (fault.kind().target == Fault.Target.LOOK && fault.at() == look) {
                List<ModelMember> members = cluster.members();
                strike(fault.kind(), members.get(trial.random.nextInt(members.size())));
            }
        }
    }

    private void strike(Fault.Kind kind, ModelMember victim) {
        trial.judge.tell(kind + " " + victim.name);
        if (kind == Fault.Kind.ANOTHER_COMMAND_IS_RUN) {
            trial.runRival();
            return;
        }
        trial.judge.disturbed();
        switch (kind) {
            case ANOTHER_MEMBER_DIES -> cluster.stop(victim);
            case MEMBER_LAGS ->
                victim.lagsUntil = cluster.leads(victim) ? 0 : cluster.now + trial.random.nextInt(30_000);
            case HOST_FALLS_SILENT -> victim.silentUntil = cluster.now + trial.random.nextInt(120_000);
            case HOST_DIES_FOR_GOOD -> {
                victim.gone = true;
                cluster.stop(victim);
            }
            case SETTING_IS_EDITED -> trial.operator.edit(victim, "ETCD_SNAPSHOT_COUNT=7");
            case FORCE_NEW_CLUSTER_IS_ADDED -> trial.operator.edit(victim, "ETCD_FORCE_NEW_CLUSTER=true");
            case MEMBER_IS_ADDED -> trial.operator.addMember();
            case MEMBER_IS_REMOVED -> cluster.remove(victim);
            default -> throw new IllegalArgumentException(kind + " does not strike at a look");
        }
    }
}
