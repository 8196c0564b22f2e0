package io.etcdtls.audit;

import io.etcdtls.survey.Node;

/** One question about a survey. */
interface Check {
    void run(Outlook outlook, Report cluster);

    /** A check of each member whose settings are known. */
    interface PerNode extends Check {
        void run(Outlook outlook, Node node, Report report);

        @Override
        default void run(Outlook outlook, Report cluster) {
            outlook.survey().readable().forEach(node -> run(outlook, node, cluster.about(node.name())));
        }
    }

    /** The same, also of the members whose settings are not. */
    interface PerHost extends PerNode {
        @Override
        default void run(Outlook outlook, Report cluster) {
            outlook.survey().nodes().forEach(node -> run(outlook, node, cluster.about(node.name())));
        }
    }
}
