package io.etcdtls.lifecycle;

import io.etcdtls.audit.Finding;
import io.etcdtls.audit.FindingId;
import io.etcdtls.machine.ForeignEdit;
import io.etcdtls.rollout.RestartPreview;
import io.etcdtls.survey.Drift;
import io.etcdtls.survey.Node;
import io.etcdtls.survey.Survey;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;

/** Edits in a member's files that its process does not run with, and which of them a restart of ours may apply. */
public final class PendingEdits {

    /** A waiver covers the edits that the operator was shown, and none that is made later. */
    static Set<String> accepted(Node node, boolean repairs, Set<String> lowered) {
        Set<String> settings = new HashSet<>(of(node));
        if (!lowered.contains(FindingId.CONFIG_PENDING.id())) {
            // A rescue cannot repair a member without putting a half-made change to TLS to use.
            settings.removeIf(key -> !repairs || !Drift.concerns(key));
        }
        if (lowered.contains(FindingId.CONFIG_UNSAFE.id())
                && node.deployment().settings().enabled(RestartPreview.UNSAFE)) {
            settings.add(RestartPreview.UNSAFE);
        }
        return settings;
    }

    /** Found beforehand, so that a rescue does not stop with half of the members repaired. */
    public static Stream<Finding> againstARescue(Survey survey, Set<String> lowered) {
        return survey.readable().stream()
                .flatMap(node -> of(node).stream()
                        .filter(key -> !accepted(node, true, lowered).contains(key))
                        .map(key -> finding(
                                node.name(),
                                new ForeignEdit(
                                        key, node.deployment().settings().where(key, node.where(key))),
                                false)));
    }

    /** @param atRest whether the cluster is sound and no run is unfinished, as etcdtls restart needs it to be */
    static Finding finding(String member, ForeignEdit edit, boolean atRest) {
        return new Finding(
                edit.setting().equals(RestartPreview.UNSAFE) ? FindingId.CONFIG_UNSAFE : FindingId.CONFIG_PENDING,
                Finding.Severity.ERROR,
                member,
                edit.where(),
                "Our restart would apply somebody's edit of " + edit.setting() + ".",
                edit.setting().equals(RestartPreview.UNSAFE)
                        ? "Undo the edit."
                        : "Undo the edit or, if it is meant, "
                                + (atRest
                                        ? "apply it with etcdtls restart first."
                                        : "restart the member yourself first."));
    }

    private static List<String> of(Node node) {
        return node.deployment().command().isEmpty()
                ? List.of()
                : node.settings().differences(node.deployment().settings()).stream()
                        .filter(key -> !key.equals(RestartPreview.UNSAFE))
                        .toList();
    }
}
