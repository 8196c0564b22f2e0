package io.etcdtls.plan;

import io.etcdtls.cluster.Failure;
import io.etcdtls.cluster.HostFile;
import io.etcdtls.cluster.Side;
import io.etcdtls.pki.Certificate;
import io.etcdtls.pki.Credentials;
import io.etcdtls.pki.Pair;
import io.etcdtls.survey.Companions;
import io.etcdtls.survey.Intent;
import io.etcdtls.survey.KeptFiles;
import io.etcdtls.survey.Node;
import io.etcdtls.survey.Survey;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * The changes of one member whose certificates another tool manages too. They stay in that tool's files, so no setting
 * changes. After each, the first certificate of the CA file has issued the leaves and matches the key beside it, since
 * that is the only one that the keeper reads.
 */
record KeptRotation(Survey survey, Node node, KeptFiles kept) {
    static Optional<KeptRotation> of(Survey survey, Node node) {
        return node.kept()
                .filter(kept -> !survey.intent().orElseThrow().onHosts()
                        && survey.credentials(node, Side.CLIENT).pair().isPresent())
                .map(kept -> new KeptRotation(survey, node, kept));
    }

    /** The old CA stays first, so what the keeper renews now is still accepted by members that have not had their turn. */
    void trustBoth(ScheduleBuilder.Change change) {
        if (RotationPlanner.lacksAny(present(), wanted())) {
            writeAuthorities(change, union(present(), wanted()));
        }
    }

    /** Whether a client that has read the CA file already needs to read it again. */
    boolean changesAuthority() {
        return RotationPlanner.lacksAny(present(), wanted())
                || kept.authority().leaf().filter(issuer()::sameKey).isEmpty()
                || (survey.intends(Intent.Kind.DROP_OLD_CA) && !wanted().containsAll(present()));
    }

    /** The leaves, the clients' pairs and the CA's key change together. The CAs only change places. */
    void swap(ScheduleBuilder.Change change, boolean keepOldTrust) {
        for (Side side : Side.values()) {
            Credentials now = node.runtime().credentials(side);
            Pair pair = survey.credentials(node, side).pair().orElseThrow();
            if (!RotationPlanner.startsWith(now.chain(), pair.chain())
                    || !now.defects().isEmpty()) {
                write(change, path(side.certFile()), path(side.keyFile()), pair);
                change.expect(side, pair);
            }
        }
        companions().clients().getOrDefault(node.name(), Map.of()).entrySet().stream()
                .sorted(Comparator.comparing(client -> client.getKey().name()))
                .forEach(client -> write(
                        change, client.getKey().certificate(), client.getKey().key(), client.getValue()));
        List<Certificate> rest = RotationPlanner.lacksAny(present(), wanted())
                ? union(wanted(), keepOldTrust ? present() : List.of())
                : present();
        List<Certificate> ordered = union(List.of(issuer()), rest);
        if (!ordered.equals(present()) && (rest.contains(issuer()) || replacesKey())) {
            writeAuthorities(change, ordered);
        }
        if (replacesKey()) {
            String path = own(kept.places().authorityKey());
            companions()
                    .authorityKey()
                    .ifPresentOrElse(key -> change.write(path, key.pem(), true), () -> change.remove(path));
        }
    }

    /** For a step's title, since a CA's key goes to no other host. */
    String keyNote() {
        String whose = kept.places().keeper() + "'s CA key";
        return !replacesKey()
                ? ""
                : companions().authorityKey().isPresent() ? ", replace " + whose : ", remove " + whose;
    }

    void dropOld(ScheduleBuilder.Change change) {
        if (!wanted().containsAll(present())) {
            writeAuthorities(change, union(List.of(issuer()), wanted()));
        }
        for (Side side : Side.values()) {
            List<Certificate> chain = survey.credentials(node, side).chain();
            if (RotationPlanner.startsWith(node.runtime().credentials(side).chain(), chain)
                    && node.runtime().credentials(side).chain().size() > chain.size()) {
                change.write(path(side.certFile()), Certificate.pem(chain), false);
            }
        }
    }

    /** A host without a key is in the keeper's mode for an outside CA, and stays so. */
    private boolean replacesKey() {
        return kept.hasKey() && !kept.hasKeyOf(issuer());
    }

    private void writeAuthorities(ScheduleBuilder.Change change, List<Certificate> authorities) {
        change.write(own(kept.places().authority()), Certificate.pem(authorities), false);
    }

    /** Some sites link etcd's CA to that of Kubernetes, which a write through the link would replace. */
    private String own(String path) {
        String real = node.files().get(path).realPath();
        String beside = node.files().get(path(Side.CLIENT.certFile())).realPath();
        if (!HostFile.parent(real).equals(HostFile.parent(beside))) {
            throw Failure.refused(
                    node.name() + ":" + path,
                    "This is a link to " + real + ", which may be the CA of more than etcd.",
                    "Put a copy of the file in place of the link.");
        }
        return path;
    }

    private static void write(ScheduleBuilder.Change change, String certificate, String key, Pair pair) {
        change.write(certificate, Certificate.pem(pair.chain()), false);
        change.write(key, pair.key().key().orElseThrow().pem(), true);
    }

    private Certificate issuer() {
        Credentials server = survey.credentials(node, Side.CLIENT);
        return node.issuer(server).orElseGet(() -> wanted().get(0));
    }

    private List<Certificate> present() {
        return kept.authority().chain();
    }

    private List<Certificate> wanted() {
        return survey.credentials(node, Side.CLIENT).authorities();
    }

    private Companions companions() {
        return survey.intent().orElseThrow().companions();
    }

    private String path(String setting) {
        return node.deployment().hostPath(node.deployment().settings().value(setting));
    }

    private static List<Certificate> union(List<Certificate> first, List<Certificate> then) {
        return Stream.concat(first.stream(), then.stream()).distinct().toList();
    }
}
