package io.etcdtls.planner;

import io.etcdtls.cluster.Feature;
import io.etcdtls.cluster.Side;
import io.etcdtls.cluster.Url;
import io.etcdtls.deployment.Settings;
import io.etcdtls.deployment.SourceText;
import io.etcdtls.pki.RevocationList;
import io.etcdtls.survey.AutoTls;
import io.etcdtls.survey.KubeadmPki;
import io.etcdtls.survey.Node;
import io.etcdtls.tls.MemberTls;
import io.etcdtls.tls.Port;
import io.etcdtls.tls.Wanted;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;

/** Where a member's certificates go. It turns a move between two states into files and settings, and alone says whether that takes a restart. */
abstract sealed class Layout permits OwnLayout, KubeadmLayout {
    private static final List<String> FILE_SETTINGS =
            List.of("cert-file", "key-file", "trusted-ca-file", "ca-file", "client-cert-file", "client-key-file");

    final Node node;
    final Wanted wanted;

    Layout(Node node, Wanted wanted) {
        this.node = node;
        this.wanted = wanted;
    }

    static Layout of(Node node, Wanted wanted) {
        Optional<KubeadmPki> kubeadm = node.kubeadm();
        boolean staysWithKubeadm = !wanted.supply().onHosts()
                && wanted.from(node).client().credentials().pair().isPresent()
                && wanted.to(node).client().credentials().trust().isPresent();
        return kubeadm.isPresent() && staysWithKubeadm
                ? new KubeadmLayout(node, wanted, kubeadm.get())
                : new OwnLayout(node, wanted);
    }

    /** Writes the pairs and CAs that differ. */
    abstract void writeCredentials(ScheduleBuilder.Change change, MemberTls from, MemberTls to, boolean switches);

    /** Whether the pairs that differ can be replaced where etcd reads them. */
    abstract boolean swapsInPlace(MemberTls from, MemberTls to);

    /** Whether files beside the member's own have to change together with its pairs. */
    boolean hasCompanions(MemberTls switched) {
        return false;
    }

    /** What a step's title has to add about those files. */
    String note(MemberTls switched) {
        return "";
    }

    /** Whether a client that shares the member's CA file has to read it again on the way to the end. */
    boolean changesSharedCa(MemberTls end, MemberTls widened) {
        return false;
    }

    /** etcd reads its pairs at each handshake, from 3.3 on, and everything else only when it starts. */
    boolean needsRestart(MemberTls from, MemberTls to) {
        return !from.sameButForPairs(to)
                || (!from.same(to) && !(node.has(Feature.RELOADS_LEAF_PAIRS) && swapsInPlace(from, to)));
    }

    /** @param switches whether this is the step in which the member shows what is new */
    void edit(ScheduleBuilder.Change change, MemberTls from, MemberTls to, boolean switches) {
        writeUrls(change, from, to);
        from.policy().changesTo(to.policy()).forEach(change::set);
        for (Side side : Side.values()) {
            Port.Admission before = from.port(side).admits();
            Port.Admission after = to.port(side).admits();
            if (before == Port.Admission.AUTO_TLS && after != before) {
                change.set(AutoTls.setting(side), "false");
            }
            // A config file takes no empty value for a switch.
            if (after != before
                    && (after == Port.Admission.CERTIFIED || change.present().enabled(side.certAuth()))) {
                change.set(side.certAuth(), String.valueOf(after == Port.Admission.CERTIFIED));
            }
        }
        if (to.hasTls()) {
            writeCredentials(change, from, to, switches);
            writeRevocationLists(change, from, to);
        } else if (from.hasTls()) {
            removeTls(change);
        }
    }

    /** The same edit, for a member whose files cannot be relied on even where they hold the right certificates. */
    void repair(ScheduleBuilder.Change change, MemberTls from, MemberTls to) {
        edit(change, from, to, true);
    }

    /** Always into our own folder. The operator's own list may be signed, or shared with other programs. */
    private void writeRevocationLists(ScheduleBuilder.Change change, MemberTls from, MemberTls to) {
        for (Side side : Side.values()) {
            RevocationList list = to.policy().revoked(side);
            if (!list.equals(from.policy().revoked(side))) {
                String path = node.folder(wanted.terms().tlsFolder()).revocationList(side);
                change.write(path, list.encoded());
                change.set(Settings.revocationKey(side), path);
            }
        }
    }

    private void writeUrls(ScheduleBuilder.Change change, MemberTls from, MemberTls to) {
        if (node.member().isPresent()) {
            change.register(to.registered());
        }
        for (Side side : Side.values()) {
            Port before = from.port(side);
            Port after = to.port(side);
            boolean moves = !Url.same(before.listen(), after.listen());
            if (moves) {
                change.urls(side.listen(), after.listen());
            }
            // etcd will not start with listen-client-urls and no advertise-client-urls.
            if (!Url.same(before.advertise(), after.advertise())
                    || (moves && side == Side.CLIENT && !change.present().has(side.advertise()))) {
                change.set(side.advertise(), Url.join(after.advertise()));
            }
        }
        if (!Url.same(from.client().http(), to.client().http())) {
            change.urls(Settings.HTTP_LISTENERS, to.client().http());
        }
        // It is unused once a member has data, but whoever rebuilds a member from these settings needs it right.
        String present = change.present().value("initial-cluster");
        String cluster = wanted.move(node)
                .map(move -> move.applyToEntry(present, node.name()))
                .orElse(present);
        if (from.peer().servesTls() != to.peer().servesTls()) {
            cluster = cluster.replaceAll("=https?://", to.peer().servesTls() ? "=https://" : "=http://");
        }
        if (!cluster.equals(present) && !cluster.contains(SourceText.UNKNOWN)) {
            change.set("initial-cluster", cluster);
        }
    }

    private void removeTls(ScheduleBuilder.Change change) {

        for (Side side : Side.values()) {
            FILE_SETTINGS.forEach(key -> change.set(side.setting(key), ""));
            change.set(Settings.revocationKey(side), "");
            // Beside a pair it has no effect, and without one it would have.
            if (change.present().enabled(AutoTls.setting(side))) {
                change.set(AutoTls.setting(side), "false");
            }
        }
        // Only the copies in our own folder go. The run's record keeps them for a rollback.
        List<String> used = node.settings().tlsPaths().stream()
                .map(node.deployment()::hostPath)
                .toList();
        node.folder(wanted.terms().tlsFolder()).files().stream()
                .filter(path -> used.contains(path) && node.files().get(path).isFile())
                .forEach(change::remove);
        if (change.changesSettings()) {
            change.dropOurFiles();
        }
    }

    static List<Side> newPairs(MemberTls from, MemberTls to) {
        return Arrays.stream(Side.values())
                .filter(side -> !from.port(side).showsSame(to.port(side)))
                .toList();
    }
}
