package io.etcdtls.survey;

import io.etcdtls.cluster.Feature;
import io.etcdtls.cluster.Version;
import io.etcdtls.deployment.Settings;
import io.etcdtls.etcd.Probes;
import io.etcdtls.host.Output;
import io.etcdtls.host.Script;
import java.io.IOException;
import java.util.List;
import java.util.Optional;

/** Finds out whether the v2 store holds keys. Every member has that store, so one can tell. */
final class V2Store {
    // The keys lie below /1 in etcd's own snapshots, which are JSON, and in the requests of its log.
    private static final String TRACE = "\"Path\":\"/1/|(PUT|POST)\u001a..?/1/";

    private V2Store() {}

    /** A sentence for the operator, if the v2 store holds keys or may. The backup of an etcd 2 includes them, and 3.6 does not start with any. */
    static Optional<String> describe(List<LiveMember> serving) {
        List<LiveMember> members = serving.stream()
                .filter(member ->
                        version(member).has(Feature.GRPC) && version(member).has(Feature.V2_STORE))
                .toList();
        return members.stream()
                .filter(V2Store::servesIt)
                .findFirst()
                .map(V2Store::ask)
                .orElseGet(() -> members.stream().findFirst().flatMap(V2Store::search));
    }

    private static Version version(LiveMember member) {
        return member.version().orElse(Node.ASSUMED);
    }

    /** With v2v3 that API is only another way into the v3 store. */
    private static boolean servesIt(LiveMember member) {
        Settings settings = member.runtime().settings().readBy(version(member));
        return !settings.has("experimental-enable-v2v3")
                && (settings.has("enable-v2")
                        ? settings.enabled("enable-v2")
                        : version(member).has(Feature.V2_API_BY_DEFAULT));
    }

    private static Optional<String> ask(LiveMember member) {
        try {
            int count = Probes.v2Entries(member.httpEndpoint(), member.deadline());
            return count == 0
                    ? Optional.empty()
                    : Optional.of("The v2 store holds keys, in " + count + (count == 1 ? " entry" : " entries")
                            + " at its top level.");
        } catch (IOException e) {
            return Optional.of("The v2 API is on, and does not tell whether it holds keys: " + Probes.explain(e) + ".");
        }
    }

    /** Keys outlive the API, as after an upgrade from 3.3. The newest snapshot and log file are searched for them. */
    private static Optional<String> search(LiveMember member) {
        Settings settings = member.runtime().settings();
        return member.runtime().process().flatMap(process -> {
            String data = process.hostPath(settings.dataFolder()) + "/member";
            try {
                return Optional.of(member.host()
                                .run(Script.resource(
                                        V2Store.class,
                                        "v2-traces.sh",
                                        process.pid(),
                                        data + "/snap",
                                        settings.has("wal-dir")
                                                ? process.hostPath(settings.value("wal-dir"))
                                                : data + "/wal",
                                        TRACE)))
                        .filter(Output::ok)
                        .map(
                                found -> "The data of " + member.name()
                                        + " has traces of v2 keys. With the v2 API off, nothing tells whether they are still there.");
            } catch (IOException e) {
                // The survey of that host reports it.
                return Optional.empty();
            }
        });
    }
}
