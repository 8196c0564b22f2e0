package io.etcdtls.audit;

import io.etcdtls.survey.DataLoss;
import io.etcdtls.survey.Node;

/** Would the member's data outlast a restart? */
final class DataFolderCheck implements Check.PerNode {
    @Override
    public void run(Outlook outlook, Node node, Report report) {
        DataLoss.of(node)
                .or(() -> node.facts().storage().misplaced().stream().findFirst())
                .ifPresent(loss -> report.errorIf(
                        // A copy of a host may lack what decides it, such as the image's working folder.
                        outlook.survey().live(),
                        FindingId.DATA_FOLDER,
                        node.where("data-dir"),
                        loss.describe(),
                        DataLoss.REMEDY));
    }
}
