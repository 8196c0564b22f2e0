package io.etcdtls.planner;

import io.etcdtls.cluster.Side;
import io.etcdtls.deployment.Settings;
import io.etcdtls.pki.Certificate;
import io.etcdtls.pki.Credentials;
import io.etcdtls.pki.Pair;
import io.etcdtls.pki.PemFile;
import io.etcdtls.survey.MemberFolder;
import io.etcdtls.survey.Node;
import io.etcdtls.tls.MemberTls;
import io.etcdtls.tls.Port;
import io.etcdtls.tls.Wanted;
import java.util.Arrays;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/** Certificates go into the member's folder of ours, unless they lie on the host already or can be swapped where they are. */
final class OwnLayout extends Layout {
    OwnLayout(Node node, Wanted wanted) {
        super(node, wanted);
    }

    @Override
    void writeCredentials(ScheduleBuilder.Change change, MemberTls from, MemberTls to, boolean switches) {
        boolean inPlace = swapsInPlace(from, to);
        for (Side side : newPairs(from, to)) {
            Pair pair = to.port(side).credentials().pair().orElseThrow();
            if (to.port(side).admits() == Port.Admission.AUTO_TLS) {
                new AutoTlsFiles(node).lend(change, pair);
                continue;
            }
            if (inPlace) {
                files(side, pair)
                        .forEach((path, text) -> change.write(node.deployment().hostPath(path), text, true));
            } else {
                install(change, side, pair);
            }
            if (from.port(side).servesTls() && to.port(side).servesTls()) {
                change.expect(side, pair);
            }
        }
        for (Side side : Side.values()) {
            Port port = to.port(side);
            // Under auto-tls a pair that was lent has yet to reach our folder.
            if (from.port(side).admits() == Port.Admission.AUTO_TLS && port.admits() != Port.Admission.AUTO_TLS) {
                port.credentials().pair().ifPresent(pair -> install(change, side, pair));
            }
            if (!from.port(side).trustsSame(port)
                    || (from.port(side).admits() == Port.Admission.AUTO_TLS
                            && port.admits() == Port.Admission.ANYONE)) {
                trust(change, side, port.credentials().trust());
            }
        }
    }

    /** etcd may be unable to read the present files, so sound ones go into our own folder whatever those hold. */
    @Override
    void repair(ScheduleBuilder.Change change, MemberTls from, MemberTls to) {
        edit(change, from.eachPort((side, port) -> port.with(to.port(side).credentials(), port.admits())), to, true);
        for (Side side : Side.values()) {
            Credentials credentials = to.port(side).credentials();
            if (!wanted.brought().of(node.name(), side).equals(Credentials.NONE)) {
                credentials
                        .pair()
                        .ifPresent(pair -> install(
                                change,
                                side,
                                wanted.supply().onHosts()
                                        ? wanted.credentials(node, side).pair().orElse(pair)
                                        : pair));
                credentials.trust().ifPresent(file -> trust(change, side, credentials.trust()));
            }
        }
    }

    /** Points a side at a pair in our own folder, or where it lies on the host already. */
    private void install(ScheduleBuilder.Change change, Side side, Pair pair) {
        MemberFolder folder = node.folder(wanted.terms().tlsFolder());
        boolean onHost = wanted.supply().onHosts();
        if (!onHost) {
            change.write(folder.key(side), pair.key().key().orElseThrow().pem(), true);
            change.write(folder.certificate(side), Certificate.pem(pair.chain()), false);
        }
        change.set(side.certFile(), onHost ? pair.certificate().where() : folder.certificate(side))
                .set(side.keyFile(), onHost ? pair.key().where() : folder.key(side))
                .set(side.setting("client-cert-file"), "")
                .set(side.setting("client-key-file"), "");
    }

    private void trust(ScheduleBuilder.Change change, Side side, Optional<PemFile> trust) {
        String key = change.present().caKey(side);
        if (trust.isEmpty()) {
            change.set(key, "");
        } else if (wanted.supply().onHosts()
                && trust.equals(wanted.supply().of(node.name(), side).trust())) {
            change.set(key, trust.get().where());
        } else {
            String path = node.folder(wanted.terms().tlsFolder()).authorities(side);
            change.write(path, Certificate.pem(trust.get().certificates()), false);
            change.set(key, path);
        }
    }

    /** It can, unless one file would have to hold two things, as when a shared pair is split in two, or etcd reads a copy. */
    @Override
    boolean swapsInPlace(MemberTls from, MemberTls to) {
        List<Side> sides = newPairs(from, to);
        if (sides.equals(List.of(Side.PEER)) && to.peer().admits() == Port.Admission.AUTO_TLS) {
            return true;
        }
        Settings settings = node.settings();
        if (wanted.supply().onHosts() || dialsWithOtherPairs(node)) {
            return false;
        }
        Map<String, String> contents = new HashMap<>();
        for (Side side : Side.values()) {
            if (sides.contains(side) && !replaceable(node, side)) {
                return false;
            }
            Optional<Pair> pair = replaceable(node, side)
                    ? to.port(side).credentials().pair().filter(Pair::usable)
                    : Optional.empty();
            for (Map.Entry<String, String> file :
                    pair.map(found -> files(side, found)).orElse(Map.of()).entrySet()) {
                String real = node.files()
                        .get(node.deployment().hostPath(file.getKey()))
                        .realPath();
                boolean isCa = Arrays.stream(Side.values())
                        .anyMatch(other -> settings.value(settings.caKey(other)).equals(file.getKey()));
                if (isCa
                        || !contents.computeIfAbsent(real, path -> file.getValue())
                                .equals(file.getValue())) {
                    return false;
                }
            }
        }
        return true;
    }

    /** The same question before the new pairs are known, so it takes them to be shared between the ports as the present ones are. */
    static boolean swapsRenewedPairs(Node node) {
        return !dialsWithOtherPairs(node)
                && Arrays.stream(Side.values())
                        .allMatch(
                                side -> node.runtime().credentials(side).pair().isEmpty() || replaceable(node, side));
    }

    private static boolean dialsWithOtherPairs(Node node) {
        return node.settings().has("peer-client-cert-file") || node.settings().has("client-cert-file");
    }

    private static boolean replaceable(Node node, Side side) {
        return node.runtime().credentials(side).pair().filter(Pair::usable).isPresent()
                && Stream.of(side.certFile(), side.keyFile())
                        .map(node.settings()::value)
                        .allMatch(path ->
                                path.startsWith("/") && !node.deployment().copiedAtStart(path));
    }

    /** A certificate and its key may share a file. */
    private Map<String, String> files(Side side, Pair pair) {
        Map<String, String> files = new LinkedHashMap<>();
        files.put(node.settings().value(side.certFile()), Certificate.pem(pair.chain()));
        files.merge(
                node.settings().value(side.keyFile()),
                pair.key().key().orElseThrow().pem(),
                String::concat);
        return files;
    }
}
