package io.etcdtls.report;

import io.etcdtls.cluster.Side;
import io.etcdtls.cluster.Url;
import io.etcdtls.lifecycle.ConnectedCluster;
import io.etcdtls.pki.Credentials;
import io.etcdtls.pki.Pair;
import io.etcdtls.survey.Node;
import io.etcdtls.survey.Survey;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.function.Function;

/** What differs between the members as a command found them and as it left them, in sentences. */
final class MemberChanges {
    private MemberChanges() {}

    /** A change that several members share is said once. */
    static List<String> between(Survey found, List<ConnectedCluster.RunningMember> left) {
        Map<String, List<String>> members = new LinkedHashMap<>();
        for (ConnectedCluster.RunningMember after : left) {
            found.readable().stream()
                    .filter(node -> node.name().equals(after.name()))
                    .flatMap(before -> of(before, after).stream())
                    .forEach(change -> members.computeIfAbsent(change, first -> new ArrayList<>())
                            .add(after.name()));
        }
        return members.entrySet().stream()
                .map(change -> String.join(", ", change.getValue()) + ": " + change.getKey() + ".")
                .toList();
    }

    private static List<String> of(Node before, ConnectedCluster.RunningMember after) {
        List<String> changes = new ArrayList<>();
        Map<String, String> was = ResultView.state(List.of(new ConnectedCluster.RunningMember(
                before.name(), before.settings(), before.version().orElse(after.version()), Map.of())));
        boolean bothSchemes =
                Url.schemes(after.settings().listeners(Side.CLIENT)).equals("both");
        ResultView.state(List.of(after)).forEach((what, now) -> {
            if (!now.equals(was.get(what))) {
                String change = what.equals("Clients") && bothSchemes
                        ? "clients can now use " + now + ", and http is still served"
                        : what.toLowerCase(Locale.ROOT) + " went from " + was.get(what) + " to " + now;
                changes.add(change.replace("still open to clients", "open"));
            }
        });
        if (differ(before, after, credentials -> credentials.pair().flatMap(Pair::leaf))) {
            changes.add("the certificates changed");
        }
        if (differ(before, after, Credentials::authorities)) {
            changes.add("the trusted CAs changed");
        }
        List<String> settings = before.settings().differences(after.settings());
        if (!settings.isEmpty()) {
            changes.add("these settings changed: " + String.join(", ", settings));
        }
        return changes;
    }

    private static boolean differ(
            Node before, ConnectedCluster.RunningMember after, Function<Credentials, Object> part) {
        return after.credentials().entrySet().stream()
                .anyMatch(side -> !part.apply(side.getValue())
                        .equals(part.apply(before.runtime().credentials(side.getKey()))));
    }
}
