package io.etcdtls.lifecycle;

import io.etcdtls.journal.Journal;
import io.etcdtls.journal.RunStart;
import io.etcdtls.pki.Certificate;
import io.etcdtls.pki.CertificateFolder;
import io.etcdtls.pki.Replacement;
import io.etcdtls.planfile.Plan;
import io.etcdtls.survey.MemberLocation;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.util.List;

/** The operator's machine: the plan file, the journal beside it, and the clock. The simulation has one of its own. */
public interface Workspace {
    Journal journal(Plan plan);

    /** The plan as its file is now, since a run may have made it name other certificates. */
    default Plan reread(Plan plan) {
        return plan;
    }

    /** The certificate folders that lie beside the plan. */
    default List<CertificateFolder> foldersBeside(Plan plan) {
        return List.of();
    }

    /** How the plan's "certificates" section has to change so that it names these. */
    RunStart.CertificateChange certificateChange(Plan plan, Plan.Certificates after);

    /** What the plan would name with this section. */
    Plan.Certificates certificatesIn(Plan plan, String section);

    void setCertificates(Plan plan, String section);

    void setMembers(Plan plan, List<MemberLocation> members);

    /** Sets the sign command, or with an empty one removes it. */
    void setSigner(Plan plan, String command);

    /** Writes a file of CAs for the clients. It replaces only another such file. */
    void writeAuthorities(Path file, List<Certificate> authorities, boolean dryRun);

    /** Format 1 kept a rotation's change of the plan in a file beside it, and not in the run's record. */
    RunStart.CertificateChange certificateChangeOfFormat1(Plan plan, String runId);

    /** Has these files take the place of the folder's own when the command's run ends. */
    default void replaceAtTheEnd(Replacement replacement, Issued issued) {
        issued.replace(replacement, false, false);
    }

    void makeFolder(Path folder);

    Instant now();

    void pause(Duration time);

    /** Sorts by time, which is how the newest record on a host is found. */
    default String newRunId() {
        return DateTimeFormatter.ofPattern("yyyyMMdd-HHmmss-SSS")
                .withZone(ZoneOffset.UTC)
                .format(now());
    }
}
