package io.etcdtls.audit;

import io.etcdtls.cluster.Failure;
import io.etcdtls.cluster.Link;
import io.etcdtls.survey.Node;
import java.util.ArrayList;
import java.util.List;

/** Says what an audit without root could not see, so that its silence is not taken for a clean bill. */
final class AccessCheck implements Check.PerHost {
    @Override
    public void run(Outlook outlook, Node node, Report report) {
        if (node.runtime().withoutRoot().isEmpty() && !node.deniedFiles().isEmpty()) {
            report.error(
                    FindingId.HOST_ACCESS,
                    node.location().host(),
                    "The SSH user may not read " + String.join(", ", node.deniedFiles()) + ".",
                    "Give it read access, or remove \"sudo: false\" from the plan.");
        }
        if (node.runtime().withoutRoot().isEmpty()) {
            return;
        }
        Failure cause = node.runtime().withoutRoot().get().cause();
        List<String> unseen = new ArrayList<>(
                List.of("what the process runs with", "its log", "whether etcd's user can read its files"));
        unseen.addAll(node.deniedFiles());
        if (outlook.survey().links().stream()
                .anyMatch(link -> link.from().equals(node.name()) && link.state() == Link.State.UNKNOWN)) {
            unseen.add("its links to the other members");
        }
        if (node.health().unknown()) {
            unseen.add("whether it serves (" + node.health().problem() + ")");
        }
        // A run needs root, and without the settings next to nothing was checked.
        report.errorIf(
                outlook.wanted().isPresent() || node.hidden(),
                FindingId.HOST_ACCESS,
                node.location().host(),
                cause.problem() + " So "
                        + (node.hidden() ? "its settings are unknown, and " : "")
                        + "this was not checked: " + String.join("; ", unseen) + ".",
                cause.remedy());
    }
}
