package io.etcdtls.audit;

import io.etcdtls.pki.Defect;
import java.util.List;
import java.util.function.Consumer;

/** Reports findings about one member or, where its name is empty, about the whole cluster. */
record Report(String member, Consumer<Finding> sink) {
    void add(FindingId id, Finding.Severity severity, String where, String message, String remedy) {
        sink.accept(new Finding(id, severity, member, where, message, remedy));
    }

    Report about(String other) {
        return new Report(other, sink);
    }

    Report cluster() {
        return about("");
    }

    /** For findings that concern another member as well. */
    Report with(String other) {
        return new Report(member, finding -> sink.accept(finding.alsoOf(other)));
    }

    /** For findings that matter in fewer runs than the others of their id. */
    Report mattering(Matters when) {
        return new Report(member, finding -> sink.accept(finding.mattering(when)));
    }

    void error(FindingId id, String where, String message, String remedy) {
        add(id, Finding.Severity.ERROR, where, message, remedy);
    }

    void errorIf(boolean blocking, FindingId id, String where, String message, String remedy) {
        add(id, Finding.Severity.errorIf(blocking), where, message, remedy);
    }

    void warning(FindingId id, String where, String message, String remedy) {
        add(id, Finding.Severity.WARNING, where, message, remedy);
    }

    void info(FindingId id, String where, String message, String remedy) {
        add(id, Finding.Severity.INFO, where, message, remedy);
    }

    /** Each as an error. */
    void defects(List<Defect> defects, String consequence) {
        defects.forEach(defect -> defect(true, defect, consequence));
    }

    void defect(boolean blocking, Defect defect, String consequence) {
        errorIf(
                blocking,
                FindingId.of(defect.kind()),
                defect.where(),
                (defect.message() + " " + consequence).strip(),
                defect.remedy());
    }
}
