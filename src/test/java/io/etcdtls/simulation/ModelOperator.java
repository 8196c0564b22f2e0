package io.etcdtls.simulation;

import io.etcdtls.deployment.NotInControl;
import io.etcdtls.deployment.OperatorFiles;
import io.etcdtls.survey.Addressing;
import java.util.List;
import java.util.Map;

/** The people around a cluster: they change it under a run, and afterwards do what the tool's messages ask. */
record ModelOperator(Trial trial) {
    private static final String EDITED = "# edited\n";
    private static final String BY_HAND = "/etc/ssl/etcd/";

    void edit(ModelMember member, String line) {
        member.disk = member.disk.edited(
                ModelMember.DEFAULTS, text -> text.contains(line) ? text : text + EDITED + line + "\n");
    }

    void undoEdit(ModelMember member) {
        member.disk = member.disk.edited(ModelMember.DEFAULTS, text -> text.split(EDITED, 2)[0]);
    }

    /** An edit that is meant, so nobody takes it back. */
    void raiseTheQuota() {
        trial.cluster
                .members()
                .forEach(member -> member.disk = member.disk.edited(
                        ModelMember.DEFAULTS, text -> text + "ETCD_QUOTA_BACKEND_BYTES=4294967296\n"));
        trial.judge.earlierRunsAreFinal();
    }

    /** Names, addresses and settings go into the plan, with a folder whose pairs have those names. */
    void plan(Map<String, String> settings, Addressing addressing) {
        trial.workspace.settings = settings;
        trial.workspace.addressing = addressing;
        trial.workspace.folder = addressing.equals(Addressing.NONE) ? trial.workspace.folder : Folder.RENEWED;
    }

    /** Puts what "export" writes into the operator's own files, and has the members start with those. */
    void installExport() {
        for (ModelMember member : trial.cluster.members()) {
            try {
                OperatorFiles.of(member.disk.deployment)
                        .withOurSettings()
                        .forEach((path, file) ->
                                member.write(path, Disks.keep(file.content().text())));
            } catch (NotInControl e) {
                throw new AssertionError(e);
            }
            trial.cluster.restart(member);
            trial.pass(5000);
        }
        trial.judge.earlierRunsAreFinal();
    }

    /** A host with etcd's package and plain settings, which has never started. */
    void prepareHost() {
        ModelMember host = new ModelMember(trial.cluster.hosts.size());
        host.awaited = true;
        host.listed = false;
        host.running = false;
        trial.cluster.hosts.add(host);
    }

    /** By hand, and set up to work with the cluster as it is at this moment. */
    void addMember() {
        ModelCluster cluster = trial.cluster;
        List<ModelMember> members = cluster.members();
        if (!cluster.takesWrites() || !members.stream().allMatch(cluster::serves) || cluster.hosts.size() == 9) {
            return;
        }
        // No pair that is made by hand works both with auto-tls and with what follows it.
        if (members.stream().anyMatch(member -> !member.data.isEmpty())) {
            return;
        }
        ModelMember joiner = new ModelMember(cluster.hosts.size());
        cluster.hosts.add(joiner);
        joiner.joined = true;
        joiner.log = members.stream().mapToLong(member -> member.log).max().orElseThrow();
        if (members.stream().anyMatch(member -> member.registered.get(0).secure())) {
            // Its pair comes from the CA of the members' own leaves, which everybody trusts.
            boolean renewed = members.stream()
                    .anyMatch(member -> Disks.trusts(Disks.keep(Folder.NEW_CA.pem("ca", "")), member.leaf(), 0));
            boolean everyCa = members.stream()
                            .anyMatch(
                                    member -> !Disks.trusts(Disks.keep(Folder.NEW_CA.pem("ca", "")), member.leaf(), 0))
                    && renewed;
            setUp(
                    joiner,
                    renewed ? Folder.NEW_CA : Folder.FIRST,
                    members.stream().allMatch(member -> member.registered.get(0).secure()),
                    everyCa);
        }
        cluster.settle();
    }

    private void setUp(ModelMember joiner, Folder folder, boolean https, boolean everyCa) {
        joiner.disk = Disks.kept(
                List.of("by hand", joiner.number, folder, https, everyCa),
                () -> new ModelMember(joiner.number)
                        .disk
                        .with(
                                BY_HAND + "ca.pem",
                                Disks.keep(
                                        everyCa
                                                ? Folder.FIRST.pem("ca", "") + Folder.NEW_CA.pem("ca", "")
                                                : folder.pem("ca", "")))
                        .with(BY_HAND + "peer.pem", Disks.keep(folder.pem("cert", joiner.name)))
                        .with(BY_HAND + "peer-key.pem", Disks.keep(folder.pem("key", joiner.name)))
                        .edited(
                                ModelMember.DEFAULTS,
                                text -> (https ? text.replace("PEER_URLS=http:", "PEER_URLS=https:") : text)
                                        + "ETCD_PEER_CERT_FILE=" + BY_HAND + "peer.pem\nETCD_PEER_KEY_FILE=" + BY_HAND
                                        + "peer-key.pem\nETCD_PEER_TRUSTED_CA_FILE=" + BY_HAND
                                        + "ca.pem\nETCD_PEER_CLIENT_CERT_AUTH=true\n"));
        joiner.boot = joiner.disk;
        joiner.registered = joiner.disk.peerListeners;
    }

    /** What a refusal asks for a member that joined: http, and certificates that fit the run's end and its start. */
    void fit(ModelMember joiner, Folder folder) {
        trial.judge.tell(joiner.name + " is moved to http by hand, with a pair from " + folder);
        setUp(joiner, folder, false, true);
        trial.cluster.restart(joiner);
        trial.pass(5000);
    }

    /** Everything that is outside a run and passes by itself, or that a message names. Nothing fails from here on. */
    void mend() {
        ModelCluster cluster = trial.cluster;
        trial.judge.tell("mended");
        trial.faults.end();
        trial.pass(5000);
        for (ModelMember member : cluster.members()) {

            member.lagsUntil = 0;
            // An edit that a process runs with was meant, and so was one that a move found on a stopped member.
            String inUse = member.boot.digest(ModelMember.DEFAULTS);
            if (member.running && Disks.content(inUse).text().contains(EDITED)) {
                member.disk = member.disk.with(ModelMember.DEFAULTS, inUse);
            } else if (!member.renumbered
                    || member.running
                    || member.baselines.values().stream()
                            .noneMatch(found -> found.digest(ModelMember.DEFAULTS)
                                    .equals(member.disk.digest(ModelMember.DEFAULTS)))) {
                undoEdit(member);
            }
            // A start that failed has put no edit to use.
            if (member.startFailed) {
                member.boot = member.boot.edited(ModelMember.DEFAULTS, text -> text.split(EDITED, 2)[0]);
            }
            if (!member.running && !member.startFailed && !member.gone) {
                cluster.restart(member);
            }
        }
        trial.pass(5000);
        trial.pass(5000);
        for (ModelMember member : cluster.members()) {
            if (member.gone && cluster.remove(member)) {
                trial.judge.tell(member.name + " is removed");
            }
        }
        cluster.hosts.forEach(host -> host.silentUntil = 0);
        trial.judge.forgetUnrecordedRuns();
        trial.allowsDowntime = cluster.voters() < 3;
    }
}
