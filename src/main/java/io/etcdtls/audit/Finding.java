package io.etcdtls.audit;

import io.etcdtls.pki.Defect;
import java.util.Locale;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * A cause, its place and its remedy.
 *
 * @param member empty when the whole cluster is meant
 * @param members all that it concerns, such as both ends of a link
 */
public record Finding(
        FindingId id,
        Severity severity,
        String member,
        String where,
        String message,
        String remedy,
        Set<String> members,
        Matters matters) {
    public Finding(FindingId id, Severity severity, String member, String where, String message, String remedy) {
        this(id, severity, member, where, message, remedy, member.isEmpty() ? Set.of() : Set.of(member), id.matters);
    }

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

    /** With another severity, and the reason for that. */
    Finding as(Severity other, String reason) {
        return new Finding(id, other, member, where, message + " (" + reason + ")", remedy, members, matters);
    }

    public Finding withRemedy(String other) {
        return new Finding(id, severity, member, where, message, other, members, matters);
    }

    Finding alsoOf(String other) {
        return new Finding(
                id,
                severity,
                member,
                where,
                message,
                remedy,
                Stream.concat(members.stream(), Stream.of(other)).collect(Collectors.toUnmodifiableSet()),
                matters);
    }

    Finding mattering(Matters when) {
        return new Finding(id, severity, member, where, message, remedy, members, when);
    }

    /** Whether it is wrong with the cluster as it runs. A learner or a bound unit is only in the way of some runs. */
    public boolean isFault() {
        return error() && matters != Matters.TO_A_RESTART && id != FindingId.MEMBER_LEARNER;
    }
}
