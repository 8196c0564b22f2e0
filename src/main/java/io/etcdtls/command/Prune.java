package io.etcdtls.command;

import io.etcdtls.cluster.LocalFiles;
import io.etcdtls.journal.RecordedRun;
import io.etcdtls.journal.RunStart;
import io.etcdtls.lifecycle.Exit;
import io.etcdtls.lifecycle.Operation;
import io.etcdtls.lifecycle.Proposal;
import io.etcdtls.lifecycle.Session;
import io.etcdtls.pki.ClientRecord;
import io.etcdtls.planfile.Plan;
import java.util.List;
import java.util.stream.Stream;

/** Lists the old snapshots and replaced certificates, and removes those that nothing needs. Every host must answer, since one may know of a run that the journal does not. */
public record Prune(Plan plan) implements Operation {
    @Override
    public String command() {
        return "prune";
    }

    @Override
    public boolean tendsApplications() {
        return false;
    }

    @Override
    public Proposal propose(Session session) {
        session.requireNoneUnfinished();
        List<RunStart> standing = session.history().starts();
        Stream<RunStart> journalled = session.journal.read().stream()
                .map(RecordedRun::start)
                .filter(start -> start.run().membership().clusterId().equals(plan.clusterId()));
        List<PrunableFiles.Item> items = new PrunableFiles(
                        plan,
                        session.workspace.now(),
                        standing,
                        Stream.concat(standing.stream(), journalled).toList())
                .list();
        boolean dryRun = session.consent.dryRun();
        for (PrunableFiles.Item item : items) {
            if (item.kept().isEmpty() && !dryRun) {
                // A client's certificate stays valid when its file goes, and may have to be revoked one day.
                ClientRecord.remember(plan.certificates().folder(), List.of());
                session.reporter.wrote(item.path());
                LocalFiles.remove(item.path());
            }
            session.reporter.result(item.kept()
                    .map(reason -> "keep " + item.path() + ": " + reason)
                    .orElse((dryRun ? "would remove " : "removed ") + item.path()));
        }
        if (items.stream().allMatch(item -> item.kept().isPresent())) {
            session.reporter.result("There is nothing to remove.");
        } else if (dryRun) {
            session.reporter.result("Nothing was changed. Add --yes to remove them.");
        }
        return new Proposal.Stop(Exit.DONE);
    }
}
