package io.etcdtls.machine;

/** Decides whether a member may be touched, and whether it came back whole. */
public interface Gate {
    Verdict before(Run run, Progress progress, int step, Observation seen);

    Verdict after(Run run, Progress progress, int step, Observation seen);
}
