package io.etcdtls.simulation;

import io.etcdtls.cluster.Side;
import io.etcdtls.cluster.Url;
import java.util.List;
import java.util.Random;
import java.util.Set;
import java.util.stream.Stream;

/** What the model has to show when a command exits with 0. It goes by what was asked, and never by the run's steps. */
final class Success {
    private Success() {}

    static boolean shows(Trial trial, Command command) {
        if (command == Command.ENROLL) {
            return canJoin(trial);
        }
        return trial.cluster.members().stream()
                .filter(member -> !member.joined)
                .allMatch(member -> shows(trial, command, member));
    }

    private static boolean shows(Trial trial, Command command, ModelMember member) {
        Set<ClientKind> clients = ClientKind.admitted(member.boot, Side.CLIENT);
        return switch (command) {
            case MIGRATE -> secure(member) && asPlanned(trial.workspace, member);
            case MIGRATE_TO_LOOPBACK -> secure(member) && !clients.contains(ClientKind.PLAINTEXT);
            case MIGRATE_AND_OPEN -> secure(member) && clients.contains(ClientKind.PLAINTEXT);
            case MIGRATE_AND_CLOSE ->
                secure(member)
                        && asPlanned(trial.workspace, member)
                        && clients.stream().allMatch(kind -> kind.usesTls() && kind != ClientKind.NO_CERTIFICATE);
            case RENEW, RENEW_BRIEFLY, NEW_CA -> rotated(trial, command.folder(), member);
            case DROP_OLD_CA ->
                List.of(Side.values()).stream()
                        .allMatch(side -> member.chain(side).isEmpty()
                                || Disks.certificates(member.boot.trust(side))
                                        .equals(Disks.certificates(trial.workspace.folder.digest("ca", ""))));
            case REVERT ->
                member.registered.stream().allMatch(Url::plain)
                        && List.of(Side.values()).stream()
                                .flatMap(side -> member.boot.settings.listeners(side).stream())
                                .allMatch(Url::plain);
            case HANDOVER ->
                member.disk.digests.keySet().stream().noneMatch(path -> path.endsWith("etcdtls.conf"))
                        && member.disk.settings.tlsPaths().equals(member.boot.settings.tlsPaths());
            case REVOKE ->
                !clients.contains(ClientKind.LEAKED)
                        && !ClientKind.admitted(member.boot, Side.PEER).contains(ClientKind.LEAKED);
            case RESTART -> member.boot.digest(ModelMember.DEFAULTS).equals(trial.judge.editsFound.get(member.name));
            case RESCUE -> member.boot.peerListeners.equals(member.registered);
            // The judge holds a rollback against the state that its run found, and a resume against that run's command.
            case ENROLL, RESUME, ROLLBACK, LOSE_THE_JOURNAL -> true;
        };
    }

    /** The plan's settings, names and addresses. */
    static boolean asPlanned(ModelWorkspace plan, ModelMember member) {
        String address = plan.addressing.addresses().get(member.name);
        return plan.settings.entrySet().stream()
                        .allMatch(setting ->
                                member.boot.settings.value(setting.getKey()).equals(setting.getValue()))
                && plan.addressing.names().stream()
                        .allMatch(Disks.certificates(member.chain(Side.CLIENT)).get(0)::isFor)
                && (address == null
                        || Stream.concat(
                                        member.registered.stream(),
                                        member.boot.settings.listeners(Side.CLIENT).stream())
                                .allMatch(url -> url.host().equals(address)));
    }

    private static boolean secure(ModelMember member) {
        return member.registered.stream().allMatch(Url::secure)
                && member.boot.peerListeners.equals(member.registered)
                && !ClientKind.admitted(member.boot, Side.PEER).contains(ClientKind.NO_CERTIFICATE)
                && !member.chain(Side.CLIENT).isEmpty();
    }

    /** A rotation that stops before the leaves has to leave the clients a bundle. */
    private static boolean rotated(Trial trial, Folder folder, ModelMember member) {
        String leaf = folder.digest("cert", member.name);
        return trial.workspace.folder == folder
                && List.of(Side.values()).stream()
                        .filter(side -> member.boot.settings.has(side.certFile()))
                        .allMatch(side -> Disks.trusts(member.boot.trust(side), leaf, 0)
                                && (trial.workspace.wroteBundle
                                        || Disks.certificates(member.chain(side))
                                                .containsAll(Disks.certificates(leaf))));
    }

    /** On a copy, the operator runs the "member add" and starts etcd. */
    private static boolean canJoin(Trial trial) {
        ModelCluster cluster = trial.cluster.copy(new Random(0));
        ModelMember joiner = cluster.newHost();
        joiner.listed = true;
        joiner.registered = joiner.registered.stream().map(Url::https).toList();
        cluster.restart(joiner);
        cluster.pass(5000);
        return trial.workspace.members.contains(joiner.name)
                && cluster.members().stream()
                        .filter(member -> member.running && member.number != joiner.number && !member.joined)
                        .allMatch(member -> cluster.dials(member, joiner) && cluster.dials(joiner, member));
    }
}
