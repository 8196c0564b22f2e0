package io.etcdtls.audit;

import io.etcdtls.pki.Defect;
import java.util.Locale;

/** A cause, its place and its remedy. The member is empty when the whole cluster is meant. */
public record Finding(FindingId id, Severity severity, String member, String where, String message, String remedy) {
    public enum Severity {
        ERROR,
        WARNING,
        INFO;

        public String label() {
            return name().toLowerCase(Locale.ROOT);
        }

        static Severity errorIf(boolean condition) {
            return condition ? ERROR : WARNING;
        }
    }

    public static Finding of(Defect defect, Severity severity, String member) {
        return new Finding(
                FindingId.of(defect.kind()), severity, member, defect.where(), defect.message(), defect.remedy());
    }

    public boolean error() {
        return severity == Severity.ERROR;
    }
}
