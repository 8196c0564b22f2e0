package io.etcdtls.survey;

import io.etcdtls.cluster.Failure;

/**
 * How a host was examined where sudo was denied. Its process cannot be read then, so its files stand in for it.
 *
 * @param running whether the process was seen
 */
public record WithoutRoot(Failure cause, boolean running, boolean inContainer) {}
