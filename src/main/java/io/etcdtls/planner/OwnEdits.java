package io.etcdtls.planner;

import java.util.Map;

/**
 * The operator's edits that a step puts to use, as they were audited.
 *
 * @param process the one that the step replaces, or empty for a member that had none
 * @param release the one that is to start, or empty if it is not known
 * @param digests as {@link io.etcdtls.survey.NextStart#digests} gives them
 */
public record OwnEdits(String process, String release, Map<String, String> digests) {}
