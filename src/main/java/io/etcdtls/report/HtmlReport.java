package io.etcdtls.report;

import io.etcdtls.audit.Audit;
import io.etcdtls.audit.Outlook;
import io.etcdtls.cluster.Failure;
import io.etcdtls.cluster.OutputKind;
import io.etcdtls.lifecycle.Exit;
import io.etcdtls.lifecycle.Waivers;
import io.etcdtls.planfile.Plan;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Pattern;

/** The page that --report asks for. It is told what the command sees and does, and is saved however the command ends. */
public final class HtmlReport {
    private static final OutputKind REPORT = new OutputKind(
            "a report",
            Pattern.compile("\\A\\s*<!DOCTYPE html>.{0,200}default-src 'none'.{0,50}<title>etcdtls ", Pattern.DOTALL)
                    .asPredicate());

    private record Request(Path file, Invocation invocation) {}

    final CommandRecord seen = new CommandRecord();
    private final Optional<Request> request;

    private HtmlReport(Optional<Request> request) {
        this.request = request;
    }

    public static HtmlReport none() {
        return new HtmlReport(Optional.empty());
    }

    /** A place that cannot take the page is refused now, and not once the cluster has changed. */
    public static HtmlReport to(Path file, Invocation invocation) {
        if (Files.isDirectory(file) || !Files.isWritable(Plan.folderOf(file.toAbsolutePath()))) {
            throw Failure.invalid(
                    file.toString(),
                    "The report cannot be written there.",
                    "Name a file in a folder that exists and that you can write to.");
        }
        REPORT.requireRoomAt(file);
        return new HtmlReport(Optional.of(new Request(file, invocation)));
    }

    boolean wanted() {
        return request.isPresent();
    }

    /** The page calls the cluster as this plan does. */
    public void named(Plan plan) {
        seen.title = plan.title();
    }

    public void about(Plan plan, Waivers waivers, boolean dryRun) {
        named(plan);
        seen.plan = Optional.of(plan);
        seen.dryRun = dryRun;
        seen.lowered.addAll(waivers.lowered());
        seen.allowDowntime = waivers.allowDowntime() || plan.allowDowntime();
    }

    /** Records the result of a command that only audits. */
    public void audited(Outlook outlook, Audit audit, PortsView ports, Set<String> lowered) {
        seen.ports = Optional.of(ports);
        seen.audited(outlook, audit);
        seen.lowered.addAll(lowered);
    }

    public void failed(Failure failure) {
        seen.failed(failure);
    }

    /** A report that cannot be saved is lost output, and no reason to claim that the command was refused. */
    public void write(Outputs outputs, Exit exit) {
        request.ifPresent(asked -> {
            ReportPage page = new PageWriter(asked.invocation(), seen).page(exit, outputs.changes(), Instant.now());
            try {
                REPORT.write(asked.file(), PageTemplate.render(page), false);
                outputs.changes().wrote(asked.file());
                outputs.err().line("Report: " + asked.file());
            } catch (Failure failure) {
                outputs.reportLost(failure);
            }
        });
    }
}
