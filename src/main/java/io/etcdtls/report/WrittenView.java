package io.etcdtls.report;

import static java.util.stream.Collectors.joining;

import io.etcdtls.host.Script;
import io.etcdtls.pki.Answers;
import io.etcdtls.planfile.Plan;
import io.etcdtls.report.JsonDocument.IssueDocument;
import java.nio.file.Path;
import java.util.Collection;
import java.util.List;

/** The files that a command wrote on this machine, and what to do with them. */
public final class WrittenView {
    private WrittenView() {}

    public static void issued(Outputs outputs, Path folder, Collection<Path> files, boolean requests) {
        show(outputs, files, advice(folder, files, requests));
    }

    public static void imported(Outputs outputs, Path folder, Answers.Imported imported) {
        String trust = imported.trusted().stream()
                .map(ca ->
                        "ca.pem now holds " + ca.subject() + ", so etcd will let in every certificate from that CA. ")
                .collect(joining());
        show(
                outputs,
                imported.written(),
                trust
                        + (imported.awaited().isEmpty()
                                ? "Every request is answered. Give " + folder
                                        + " to plan or rotate with --certs, unless it is the plan's folder."
                                : "Still to import: " + String.join(", ", imported.awaited()) + "."));
    }

    public static void exported(Outputs outputs, Plan plan, List<Path> files) {
        show(outputs, files, "\nInstall these on the hosts. etcd needs no restart for them. Then run:");
        if (!outputs.json()) {
            outputs.err().line("  etcdtls handover " + plan.options());
        }
    }

    public static void list(Outputs outputs, Collection<Path> files) {
        List<String> written = files.stream().map(Path::toString).toList();
        if (outputs.json()) {
            outputs.document(new IssueDocument(written));
        } else {
            written.forEach(outputs.out()::line);
        }
    }

    private static void show(Outputs outputs, Collection<Path> files, String advice) {
        list(outputs, files);
        if (!outputs.json()) {
            outputs.err().paragraph(advice);
        }
    }

    private static String advice(Path folder, Collection<Path> written, boolean requests) {
        if (written.isEmpty()) {
            return folder
                    + " lacks nothing, and no file is ever replaced. Renew with \"etcdtls rotate -f PLAN\" or, once they have expired, with \"etcdtls rescue -f PLAN\".";
        }
        boolean newCa = written.contains(folder.resolve("ca-key.pem"));
        return requests
                ? "Send each NAME.csr to your CA, and keep the keys here. Then run: etcdtls certs import "
                        + Script.word(folder.toString()) + " FILE..."
                : (newCa ? "This folder has a new CA, which no cluster trusts yet. " : "")
                        + "Keep the keys safe. A CA's key stays on this machine, unless kubeadm keeps one on the hosts.";
    }
}
