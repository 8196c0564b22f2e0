package io.etcdtls.report;

import io.etcdtls.planfile.Plan;
import java.nio.file.Path;
import java.util.List;

/** The files that an export wrote, and what to do with them. */
public final class ExportView {
    private ExportView() {}

    public static void show(Outputs outputs, Plan plan, List<Path> written) {
        if (outputs.json()) {
            outputs.document(new JsonDocument.IssueDocument(
                    written.stream().map(Path::toString).toList()));
            return;
        }
        written.forEach(path -> outputs.out().line(path.toString()));
        outputs.err().paragraph("", "\nInstall these on the hosts. etcd needs no restart for them. Then run:");
        outputs.err().line("  etcdtls handover " + plan.options());
    }

    public static void pair(Outputs outputs, Path file) {
        if (outputs.json()) {
            outputs.document(new JsonDocument.IssueDocument(List.of(file.toString())));
        } else {
            outputs.out().line(file.toString());
        }
    }
}
