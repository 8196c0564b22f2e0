package io.etcdtls.command;

import io.etcdtls.audit.Audit;
import io.etcdtls.audit.Cure;
import io.etcdtls.audit.Finding;
import io.etcdtls.audit.FindingId;
import io.etcdtls.cluster.Side;
import io.etcdtls.deployment.OperatorFiles;
import io.etcdtls.lifecycle.Difference;
import io.etcdtls.lifecycle.Judgement;
import io.etcdtls.lifecycle.Operation;
import io.etcdtls.lifecycle.Proposal;
import io.etcdtls.lifecycle.RunSummary;
import io.etcdtls.lifecycle.Session;
import io.etcdtls.machine.RunKind;
import io.etcdtls.planfile.Plan;
import io.etcdtls.planner.HandoverPlanner;
import io.etcdtls.survey.Drift;
import io.etcdtls.survey.Node;
import io.etcdtls.survey.Survey;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** Removes our drop-ins once the operator's own files give the same settings. Nothing restarts. */
public record Handover(Plan plan) implements Operation {
    @Override
    public String command() {
        return "handover";
    }

    @Override
    public Proposal propose(Session session) {
        session.requireNoneUnfinished();
        Judgement judged =
                session.preflight.judge(session.preflight.asObserved(plan), HandoverPlanner::plan, Cure.NONE);
        Survey survey = judged.survey();
        List<Finding> findings = new ArrayList<>(judged.audit().findings());
        // Nothing restarts, but with an edit pending nothing shows that the operator's files give what the members run
        // with.
        findings.removeIf(finding -> finding.id() == FindingId.CONFIG_PENDING);
        findings.addAll(session.preflight
                .check(judged.wanted())
                .audit()
                .only(finding -> finding.id() == FindingId.CONFIG_PENDING)
                .findings());
        // Installing an export dates a config file anew, and there we remove nothing.
        findings.removeIf(finding -> finding.id() == FindingId.CONFIG_PENDING
                && survey.node(finding.member())
                        .filter(node ->
                                OperatorFiles.of(node.deployment()).ours().isEmpty()
                                        && Drift.of(node).isEmpty())
                        .isPresent());
        // Not one of the audit's checks, so that --ignore-check cannot lower it: the next restart would lose TLS.
        for (Node node : survey.readable()) {
            OperatorFiles theirs = OperatorFiles.of(node.deployment());
            Map<String, String> lacking = theirs.ours().isEmpty()
                    ? Map.of()
                    : theirs.shortOf(node.deployment().settings());
            if (!lacking.isEmpty()) {
                findings.add(new Finding(
                        FindingId.CONFIG_PENDING,
                        Finding.Severity.ERROR,
                        node.name(),
                        theirs.alone()
                                .settings()
                                .where(Side.PEER.listen(), node.location().host()),
                        "Without our drop-in, your files " + String.join(", ", lacking.values()) + ".",
                        "Install the files that this writes: etcdtls export " + plan.options() + " --out DIR"));
            }
        }
        return session.propose(
                RunKind.HANDOVER,
                "Our drop-ins are removed, and your own files give the same settings.",
                judged.with(new Audit(findings)),
                plan.certificates());
    }

    @Override
    public void report(Session session, Optional<RunSummary> run) {

        List<Difference> left = Status.after(plan, session);
        session.reporter.result((run.isPresent()
                        ? "\n" + (left.isEmpty() ? "Done" : "The run finished") + ", with no restart."
                        : "Nothing to do: no member has a drop-in of ours.")
                + " Your own files give etcd its settings.\nThe certificates stay where they are, and this still renews them: etcdtls rotate "
                + plan.options());
        session.reporter.differs(left);
    }
}
