package io.etcdtls.report;

import io.etcdtls.report.JsonDocument.IssueDocument;
import java.nio.file.Path;
import java.util.Collection;
import java.util.List;

/** The certificates or requests that were written, and what to do with them. */
public final class IssueView {
    private IssueView() {}

    public static void show(Outputs outputs, Path folder, Collection<Path> files, boolean requests) {
        List<String> written = files.stream().map(Path::toString).toList();
        if (outputs.json()) {
            outputs.document(new IssueDocument(written));
        } else {
            written.forEach(outputs.out()::line);
            outputs.err().paragraph("", advice(folder, written, requests));
        }
    }

    private static String advice(Path folder, List<String> written, boolean requests) {
        if (written.isEmpty()) {
            return folder
                    + " lacks nothing, and no file is ever replaced. Renew with \"etcdtls rotate -f PLAN\" or, once they have expired, with \"etcdtls rescue -f PLAN\".";
        }
        boolean newCa = written.contains(folder.resolve("ca-key.pem").toString());
        return requests
                ? "Have each NAME.csr signed into NAME.pem, add ca.pem, and run: etcdtls certs check " + folder
                : (newCa ? "This folder has a new CA, which no cluster trusts yet. " : "")
                        + "Keep the keys safe. A CA's key stays on this machine, unless kubeadm keeps one on the hosts.";
    }
}
