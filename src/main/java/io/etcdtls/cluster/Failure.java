package io.etcdtls.cluster;

import java.nio.file.AccessDeniedException;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.NoSuchFileException;

/** A problem that the operator can fix. It is shown without a stack trace. */
public final class Failure extends RuntimeException {
    private static final long serialVersionUID = 1L;

    public enum Kind {
        /** Bad usage or an invalid file. */
        INVALID,
        /** The input is well formed, but a host or the cluster does not allow the work. */
        REFUSED
    }

    private final Kind kind;
    private final String where;
    private final String problem;
    private final String remedy;

    private Failure(Kind kind, String where, String problem, String remedy) {
        super(where + ": " + problem + " " + remedy);
        this.kind = kind;
        this.where = where;
        this.problem = problem;
        this.remedy = remedy;
    }

    public static Failure invalid(String where, String problem, String remedy) {
        return new Failure(Kind.INVALID, where, problem, remedy);
    }

    public static Failure refused(String where, String problem, String remedy) {
        return new Failure(Kind.REFUSED, where, problem, remedy);
    }

    public static Failure hostLost(Throwable cause) {
        return refused(
                "SSH", "A host stopped answering: " + reason(cause) + ".", "Check the connection, and try again.");
    }

    /** The innermost message, since libraries wrap the useful words in generic ones. */
    public static String reason(Throwable thrown) {
        String reason = thrown.getClass().getSimpleName();
        for (Throwable cause = thrown; cause != null; cause = cause.getCause()) {
            String message = cause.getMessage();
            if (cause instanceof Failure failure) {
                return failure.problem;
            } else if (cause instanceof NoSuchFileException) {
                reason = "no such file or folder";
            } else if (cause instanceof AccessDeniedException) {
                reason = "permission denied";
            } else if (cause instanceof FileAlreadyExistsException) {
                reason = message + " is in the way";
            } else if (message != null && !message.isBlank()) {
                reason = message.strip();
            }
        }
        return reason;
    }

    /** The same failure, with a sentence before it that says what it stopped. */
    public Failure after(String consequence) {
        return new Failure(kind, where, consequence + " " + problem, remedy);
    }

    public Kind kind() {
        return kind;
    }

    public String where() {
        return where;
    }

    public String problem() {
        return problem;
    }

    public String remedy() {
        return remedy;
    }
}
