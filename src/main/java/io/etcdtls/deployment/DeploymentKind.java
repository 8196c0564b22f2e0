package io.etcdtls.deployment;

import io.etcdtls.host.HostFiles;
import io.etcdtls.host.Script;
import java.util.List;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.function.Supplier;

/** How deployments of one kind are found. A kind answers only the questions that apply to it. */
public interface DeploymentKind {
    /** The deployment that a plan names, if the plan's keys are this kind's. */
    default Optional<Deployment> named(StartedBy startedBy, HostFiles files, Optional<StartCommand> running) {
        return Optional.empty();
    }

    /** The deployment that a process points to by itself. */
    default Optional<Deployment> startedProcess(EtcdProcess process, HostFiles files) {
        return Optional.empty();
    }

    /** Prints "specifier NAME VALUE" rows for what no file tells. The kind reads them with {@link HostSpecifiers#value}. */
    default Script hostValues() {
        return Script.of(":");
    }

    /** Paths to read in the first round trip to a host. */
    default List<String> likelyPaths(StartedBy startedBy) {
        return List.of();
    }

    /** The folders that {@link #find} lists, so that one round trip serves every kind. */
    default List<String> folders() {
        return List.of();
    }

    /**
     * What may be a deployment of this kind. Those that do not lead to etcd are dropped afterwards.
     *
     * @param otherUnits which units to read besides those named like etcd
     */
    default List<Deployment> find(HostFiles files, Predicate<String> otherUnits) {
        return List.of();
    }

    /** What starts etcd without a unit or a pod. It is asked only where those account for no member, since packages bring an init script beside their unit. */
    default List<Deployment> findWithoutUnit(HostFiles files) {
        return List.of();
    }

    /** Follows each unit or manifest with one of these names, with a new tracer, to whatever that tracer looks for. */
    default List<Configuration> trace(HostFiles files, Predicate<String> names, Supplier<CommandTracer> tracers) {
        return List.of();
    }

    /** The command that a program of this kind goes on to run, as {@code docker run} does. */
    default Optional<StartCommand> unwrap(StartCommand command, CommandTracer tracer) {
        return Optional.empty();
    }

    /** Takes over what another kind read, when its command leads into this kind. */
    default Deployment claim(Deployment found) {
        return found;
    }

    /** Whether a deployment that gives the member's name is known not to have started this container's process. */
    default boolean rulesOut(Deployment candidate, EtcdProcess process, HostFiles files) {
        return false;
    }

    /** What is known of a container's process that no deployment accounts for. */
    default Optional<Deployment> unclaimed(EtcdProcess process, HostFiles files) {
        return Optional.empty();
    }
}
