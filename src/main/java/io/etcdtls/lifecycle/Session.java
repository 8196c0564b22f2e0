package io.etcdtls.lifecycle;

import io.etcdtls.audit.Audit;
import io.etcdtls.clients.LockOuts;
import io.etcdtls.clients.Recipe;
import io.etcdtls.cluster.Durations;
import io.etcdtls.cluster.Failure;
import io.etcdtls.cluster.Member;
import io.etcdtls.journal.Journal;
import io.etcdtls.journal.RecordedRun;
import io.etcdtls.journal.RunStart;
import io.etcdtls.machine.Run;
import io.etcdtls.machine.RunConditions;
import io.etcdtls.machine.RunKind;
import io.etcdtls.pki.CertificateFolder;
import io.etcdtls.planfile.Plan;
import io.etcdtls.rollout.RunHistory;
import io.etcdtls.rollout.RunHosts;
import io.etcdtls.survey.ClientList;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** One connection to the cluster, and all that an operation may consult during it. */
public final class Session implements AutoCloseable {
    // Long enough for a busy client to show its scheme.
    static final Duration GLANCE = Duration.ofSeconds(2);

    public final ConnectedCluster cluster;
    final RunHosts hosts;
    public final Journal journal;
    public final Workspace workspace;

    public final Consent consent;
    public final Reporter reporter;
    public Preflight preflight;
    /** What this command was given, without what it has taken over from a run. */
    final Waivers given;

    private final Plan plan;
    private @Nullable RunHistory history;
    private boolean sawClients;

    Session(Plan plan, Preflight preflight, Workspace workspace, Consent consent) {
        this.plan = plan;
        this.cluster = preflight.cluster();
        this.hosts = cluster.hosts(plan.stateFolder());
        this.journal = workspace.journal(plan);
        this.workspace = workspace;
        this.preflight = preflight;
        this.given = preflight.waivers();
        this.consent = consent;
        this.reporter = preflight.reporter();
    }

    /** What was lowered when a run began stays lowered for as long as it lasts. */
    public void waive(List<String> checks) {
        Set<String> lowered = new TreeSet<>(preflight.waivers().lowered());
        lowered.addAll(checks);
        preflight = new Preflight(
                cluster,
                preflight.rules(),
                new Waivers(lowered, preflight.waivers().allowDowntime()),
                reporter,
                preflight.issued());
    }

    /** As it was before this session changed anything. */
    public RunHistory history() {
        if (history == null) {
            history = historyNow();
        }
        return history;
    }

    ClientList clients(Duration watch) {
        return saw(cluster.clients(watch));
    }

    private ClientList saw(ClientList seen) {
        sawClients = true;
        reporter.sawClients(seen);
        return seen;
    }

    boolean sawClients() {
        return sawClients;
    }

    public RunHistory historyNow() {
        return new RunHistory(journal, hosts, plan.clusterId());
    }

    public Optional<RecordedRun> unfinished() {
        return history().unfinished();
    }

    /** Visits each folder that the plan named before one of its runs. One that cannot be read is only remarked. */
    public void searchEarlierFolders(Plan current, String sought, Consumer<CertificateFolder> search) {
        for (RunStart start : history().starts()) {
            try {
                if (start.certificates().changes()) {
                    search.accept(workspace
                            .certificatesIn(current, start.certificates().before())
                            .folder());
                }
            } catch (Failure unreadable) {
                reporter.notice("An earlier folder was not searched for " + sought + ": " + unreadable.problem());
            }
        }
    }

    RunConditions conditions(Run run, boolean undo) {
        Set<String> reached = cluster.running().stream()
                .map(ConnectedCluster.RunningMember::name)
                .collect(Collectors.toSet());
        Set<String> lowered = preflight.waivers().lowered();
        Map<String, Set<String>> accepted = new HashMap<>();
        cluster.survey()
                .readable()
                .forEach(node -> accepted.put(node.name(), PendingEdits.accepted(node, !run.reversible(), lowered)));
        return new RunConditions(
                run.membership().members().stream()
                        .map(Member::name)
                        .filter(name -> !reached.contains(name))
                        .collect(Collectors.toSet()),
                accepted,
                undo);
    }

    /** No new run may start on top of an unfinished one. */
    public void requireNoneUnfinished() {
        unfinished().ifPresent(run -> {
            throw inTheWay(run);
        });
    }

    /** A new run, unless an error stands in its way or it would lock out a client that is seen. */
    public Proposal propose(RunKind kind, String summary, Judgement judged, Plan.Certificates certificates) {
        reporter.audited(judged.outlook(), judged.audit());
        Audit audit = judged.audit().failed() || judged.schedule().steps().isEmpty()
                ? judged.audit()
                : withClients(
                        judged.audit(),
                        new LockOuts(judged.impact(), judged.wanted().consented(), judged.watched()),
                        preflight.waivers().lowered());
        return audit.failed()
                ? new Proposal.Refuse(audit)
                : new Proposal.Start(kind, summary, judged.with(audit), certificates);
    }

    /** For undoing a finished run. That shuts out other clients than the run did, so the run's waivers do not count. */
    Audit withClients(Audit audit, LockOuts lockOuts) {
        return withClients(audit, lockOuts, given.lowered());
    }

    /** Looks for the clients that a change would lock out, before anything restarts. "canary: 0s" does without that. */
    private Audit withClients(Audit audit, LockOuts lockOuts, Set<String> lowered) {
        boolean guards = !plan.canary().isZero();
        boolean unasked = guards && lockOuts.unasked(lowered);
        if (!unasked && !lockOuts.asked()) {
            return audit;
        }
        if (unasked && consent.watched().isEmpty()) {
            reporter.notice(
                    "Looking for clients that would be locked out, for " + Durations.format(plan.canary()) + ".");
        }
        ClientList seen = consent.watched().map(this::saw).orElseGet(() -> clients(unasked ? plan.canary() : GLANCE));
        if (lockOuts.asked()) {
            reporter.notice(lockOuts.notice(seen));
        }
        Audit found = new Audit(guards ? lockOuts.findings(seen) : List.of()).lowering(lowered);
        if (found.failed()) {
            Recipe.of(cluster.changesFor(lockOuts.onPlaintext(seen), Optional.of(plan)))
                    .forEach(recipe -> reporter.result(String.join("\n", recipe.lines()) + "\n"));
        }
        return audit.plus(found.findings());
    }

    public Failure inTheWay(RecordedRun unfinished) {
        return Failure.refused(
                plan.file().toString(),
                "The " + unfinished.title() + " is unfinished.",
                "Finish it with \"etcdtls resume " + plan.options() + "\", or undo it with \"etcdtls rollback "
                        + plan.options() + "\".");
    }

    @Override
    public void close() {
        hosts.close();
        cluster.close();
    }
}
