package io.etcdtls.report;

/** Ctrl-C, as a run meets it. */
public interface StopRequests {
    /** From here on a signal waits for the next safe point. */
    void defer();

    boolean requested();
}
