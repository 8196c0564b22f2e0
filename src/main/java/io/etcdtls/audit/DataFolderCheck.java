package io.etcdtls.audit;

import io.etcdtls.survey.DataLoss;
import io.etcdtls.survey.Node;
import io.etcdtls.survey.Survey;

/** Would the member's data outlast a restart? */
final class DataFolderCheck implements Check.PerNode {
    @Override
    public void run(Survey survey, Node node, Report report) {
        DataLoss.of(node)
                .or(() -> node.facts().storage().misplaced().stream().findFirst())
                .ifPresent(loss -> report.errorIf(
                        // A copy of a host may lack what decides it, such as the image's working folder.
                        survey.live() && !DependentCheck.onlySwapsLeaves(survey, node),
                        FindingId.DATA_FOLDER,
                        node.where("data-dir"),
                        loss.describe(),
                        DataLoss.REMEDY));
    }
}
