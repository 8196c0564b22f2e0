package io.etcdtls.journal;

/**
 * What one host knows of a run that has not been undone.
 *
 * @param turnedBack whether somebody has begun to roll it back
 */
public record HostRecord(RunStart start, boolean finished, boolean turnedBack) {}
