package io.etcdtls.machine;

import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * What the process that holds a run found, and what its operator has allowed.
 *
 * @param away members whose hosts it could not reach at all
 * @param acceptedEdits by member, the edited settings that the operator lets a restart apply
 * @param mayStartStopped whether an undo may begin with a member that somebody else stopped
 */
public record RunConditions(Set<String> away, Map<String, Set<String>> acceptedEdits, boolean mayStartStopped) {
    public List<ForeignEdit> notAccepted(String member, List<ForeignEdit> edits) {
        return edits.stream()
                .filter(edit -> !acceptedEdits.getOrDefault(member, Set.of()).contains(edit.setting()))
                .toList();
    }
}
