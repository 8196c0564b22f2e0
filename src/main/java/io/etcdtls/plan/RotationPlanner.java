package io.etcdtls.plan;

import io.etcdtls.cluster.Feature;
import io.etcdtls.cluster.Side;
import io.etcdtls.deployment.Settings;
import io.etcdtls.pki.Certificate;
import io.etcdtls.pki.Credentials;
import io.etcdtls.pki.Pair;
import io.etcdtls.survey.Intent;
import io.etcdtls.survey.Node;
import io.etcdtls.survey.Survey;
import java.util.Arrays;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * Plans new certificates for a cluster that is on TLS. Under the same CA the leaves are swapped where they lie. A new
 * CA is first trusted beside the old one, and the old one goes only in a later run, once clients have moved.
 */
public final class RotationPlanner {
    private final Survey survey;
    private final Intent intent;
    private final ScheduleBuilder builder;
    private final Step.Guard guard;

    RotationPlanner(Survey survey, ScheduleBuilder builder, Step.Guard guard) {
        this.survey = survey;
        this.intent = survey.intent().orElseThrow();
        this.builder = builder;
        this.guard = guard;
    }

    public static Schedule plan(Survey survey) {
        ScheduleBuilder builder = new ScheduleBuilder(survey.intent().orElseThrow());
        RotationPlanner planner = new RotationPlanner(survey, builder, Step.Guard.FULL);
        List<Node> order = ScheduleBuilder.followersFirst(survey.nodes());
        order.forEach(planner::trustBoth);
        order.forEach(planner::restartApiServers);
        order.forEach(planner::swapLeaves);
        if (survey.intends(Intent.Kind.DROP_OLD_CA)) {
            order.forEach(planner::dropOld);
        }
        return builder.schedule();
    }

    /** Only the first stage, after which a client can learn of the new CA while the old one still serves. */
    public static Schedule planTrust(Survey survey) {
        ScheduleBuilder builder = new ScheduleBuilder(survey.intent().orElseThrow());
        ScheduleBuilder.followersFirst(survey.nodes())
                .forEach(new RotationPlanner(survey, builder, Step.Guard.FULL)::trustBoth);
        return builder.schedule();
    }

    /** Whether some member trusts a CA that the supplied folder does not have. */
    public static boolean trustsOldCa(Survey survey) {
        return survey.nodes().stream()
                .anyMatch(node -> sides(survey, node)
                        .anyMatch(side -> !without(
                                        node.runtime().credentials(side).authorities(),
                                        survey.credentials(node, side).authorities())
                                .isEmpty()));
    }

    /** CAs are compared by key, not by name. */
    public static List<Certificate> without(List<Certificate> these, List<Certificate> those) {
        return these.stream()
                .filter(one -> those.stream().noneMatch(one::sameKey))
                .toList();
    }

    private static Stream<Side> sides(Survey survey, Node node) {
        return Arrays.stream(Side.values())
                .filter(side ->
                        !survey.credentials(node, side).equals(node.runtime().credentials(side))
                                && survey.credentials(node, side).pair().isPresent());
    }

    void trustBoth(Node node) {
        ScheduleBuilder.Change change = builder.change(node);
        KeptRotation.of(survey, node).ifPresentOrElse(kept -> kept.trustBoth(change), () -> trustBoth(change, node));
        change.add("trust both CAs", 1, guard, true, Step.Canary.NONE);
    }

    /** A CA that was renewed with its own key takes a restart too, or etcd would keep the old dates. */
    public static boolean lacksAny(List<Certificate> present, List<Certificate> wanted) {
        return wanted.stream()
                .anyMatch(one -> present.stream()
                        .noneMatch(have -> have.sameKey(one)
                                && have.subject().equals(one.subject())
                                && !have.notAfter().isBefore(one.notAfter())));
    }

    /** While its CA file has both. An undo comes back here with both in the file again. */
    private void restartApiServers(Node node) {
        intent.companions().apiServers(node).stream()
                .filter(server -> server.restartable()
                        && KeptRotation.of(survey, node)
                                .filter(KeptRotation::changesAuthority)
                                .isPresent())
                .forEach(server -> builder.change(node)
                        .restarting(server)
                        .force("have kube-apiserver trust both CAs", 1, guard, false, Step.Canary.NONE));
    }

    private void trustBoth(ScheduleBuilder.Change change, Node node) {
        sides(survey, node).forEach(side -> {
            List<Certificate> present = node.runtime().credentials(side).authorities();
            List<Certificate> wanted = survey.credentials(node, side).authorities();
            // A client port with no CA file asks for no certificate, and giving it one would lock its clients out.
            if (lacksAny(present, wanted) && (side == Side.PEER || !present.isEmpty())) {
                change.trust(
                        side,
                        Stream.concat(wanted.stream(), present.stream())
                                .distinct()
                                .toList());
            }
        });
    }

    void swapLeaves(Node node) {
        ScheduleBuilder.Change change = builder.change(node);
        Optional<KeptRotation> kept = KeptRotation.of(survey, node);
        kept.ifPresentOrElse(files -> files.swap(change, true), () -> swapLeaves(change, node));
        change.add(
                "new certificates" + kept.map(KeptRotation::keyNote).orElse(""),
                2,
                guard,
                change.changesSettings() || !node.has(Feature.RELOADS_LEAF_PAIRS) || guard != Step.Guard.FULL,
                Step.Canary.NONE);
    }

    private void swapLeaves(ScheduleBuilder.Change change, Node node) {
        Map<Side, Pair> pairs = new EnumMap<>(Side.class);
        sides(survey, node)
                .filter(side -> !startsWith(
                        node.runtime().credentials(side).chain(),
                        survey.credentials(node, side).chain()))
                .forEach(side ->
                        pairs.put(side, survey.credentials(node, side).pair().orElseThrow()));
        if (inPlace(node, pairs)) {
            pairs.forEach((side, pair) -> files(node, side, pair)
                    .forEach((path, text) -> change.write(node.deployment().hostPath(path), text, true)));
        } else {
            pairs.forEach(change::install);
        }
        pairs.forEach(change::expect);
    }

    /** The present chain may end in a bridge to the old CA, which is no reason to swap it. */
    static boolean startsWith(List<Certificate> present, List<Certificate> wanted) {
        return present.size() >= wanted.size()
                && present.subList(0, wanted.size()).equals(wanted);
    }

    /** Possible unless one file would have to hold two things, as when a shared pair is split in two, or etcd reads a copy. */
    private boolean inPlace(Node node, Map<Side, Pair> pairs) {
        Settings settings = node.settings();
        if (intent.onHosts() || settings.has("peer-client-cert-file") || settings.has("client-cert-file")) {
            return false;
        }
        if (pairs.keySet().stream()
                .flatMap(side -> Stream.of(side.certFile(), side.keyFile()))
                .anyMatch(key -> node.deployment().copiedAtStart(settings.value(key)))) {
            return false;
        }
        Map<String, String> contents = new HashMap<>();
        for (Side side : Side.values()) {
            Optional<Pair> present = node.runtime().credentials(side).pair();
            if (pairs.containsKey(side)
                    && !(settings.value(side.certFile()).startsWith("/")
                            && settings.value(side.keyFile()).startsWith("/")
                            && present.filter(Pair::usable).isPresent())) {
                return false;
            }
            Optional<Pair> pair =
                    Optional.ofNullable(pairs.get(side)).or(() -> present).filter(Pair::usable);
            for (Map.Entry<String, String> file :
                    pair.map(found -> files(node, side, found)).orElse(Map.of()).entrySet()) {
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

    private static Map<String, String> files(Node node, Side side, Pair pair) {
        Map<String, String> files = new LinkedHashMap<>();
        files.put(node.settings().value(side.certFile()), Certificate.pem(pair.chain()));
        files.merge(
                node.settings().value(side.keyFile()),
                pair.key().key().orElseThrow().pem(),
                String::concat);
        return files;
    }

    private void dropOld(Node node) {
        ScheduleBuilder.Change change = builder.change(node);
        KeptRotation.of(survey, node).ifPresentOrElse(kept -> kept.dropOld(change), () -> dropOld(change, node));
        change.add("drop the old CA", 3, guard, true, Step.Canary.OLD_CA);
    }

    private void dropOld(ScheduleBuilder.Change change, Node node) {
        sides(survey, node).forEach(side -> {
            Credentials present = node.runtime().credentials(side);
            Credentials wanted = survey.credentials(node, side);
            if (!without(present.authorities(), wanted.authorities()).isEmpty()) {
                change.trust(side, wanted.authorities());
            }
            if (present.chain().size() > wanted.chain().size() && startsWith(present.chain(), wanted.chain())) {
                change.install(side, wanted.pair().orElseThrow());
            }
        });
    }
}
