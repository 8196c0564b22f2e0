package io.etcdtls.survey;

import io.etcdtls.cluster.HostFile;
import io.etcdtls.cluster.Membership;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;

/** How two surveys differ in what steps are planned from. A new leader is no change: a run follows that by itself. */
public final class SurveyChanges {
    private SurveyChanges() {}

    /** A phrase for each difference. None shows a value, which may be a secret. */
    public static List<String> between(Survey before, Survey now) {
        List<String> changes = new ArrayList<>();
        if (!members(before).equals(members(now))) {
            changes.add("the member list is another");
        }
        // A rescue that found no quorum restarts every member at once.
        if (before.leader().isPresent() != now.leader().isPresent()) {
            changes.add(now.leader().isPresent() ? "it has a leader again" : "it has no leader");
        }
        for (Node was : before.readable()) {
            now.node(was.name())
                    .filter(Node::readable)
                    .ifPresentOrElse(
                            node -> changes.addAll(between(was, node)),
                            () -> changes.add(was.name() + " can no longer be read"));
        }
        return changes;
    }

    private static List<String> between(Node was, Node node) {
        List<String> changes = new ArrayList<>();
        if (was.version().isPresent()
                && node.version().isPresent()
                && !was.version().equals(node.version())) {
            changes.add(node.name() + " runs another release");
        }
        was.settings().differences(node.settings()).forEach(key -> changes.add(node.name() + " has another " + key));
        Map<String, HostFile> then = files(was);
        Map<String, HostFile> present = files(node);
        // Some paths lead through a process, and go with it. A file that was added shows in the settings that it gives.
        then.forEach((path, file) -> {
            HostFile now = present.get(path);
            if (now != null && !now.content().equals(file.content())) {
                changes.add(node.name() + ":" + path + " was edited");
            }
        });
        if (changes.isEmpty()) {
            for (String key :
                    was.deployment().settings().differences(node.deployment().settings())) {
                changes.add("the files of " + node.name() + " give another " + key);
            }
        }
        return changes;
    }

    private static Map<String, HostFile> files(Node node) {
        Map<String, HostFile> files = new TreeMap<>(node.files().byPath());
        files.putAll(node.deployment().files().byPath());
        return files;
    }

    private static Optional<Set<?>> members(Survey survey) {
        return survey.membership().map(Membership::members).map(Set::copyOf);
    }
}
