package io.etcdtls.cli;

import io.etcdtls.cluster.Failure;
import io.etcdtls.deployment.StartedBy;
import io.etcdtls.survey.MemberLocation;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The hosts to start from. */
final class HostOptions {
    @Option(
            names = "--host",
            paramLabel = "HOST",
            arity = "1..*",
            split = ",",
            description = "An SSH destination of a member. One is enough.")
    List<String> hosts = new ArrayList<>();

    @Option(
            names = "--unit",
            paramLabel = "NAME",
            description = "The systemd unit, where a host runs several clusters.")
    @Nullable
    String unit;

    boolean given() {
        return !hosts.isEmpty();
    }

    List<MemberLocation> locations() {
        if (hosts.isEmpty()) {
            throw Failure.invalid("--host", "No host is named.", "Name one member's host with --host.");
        }
        if (unit != null && !unit.matches("\\w[\\w:.@\\\\-]*")) {
            throw Failure.invalid(
                    "--unit",
                    "\"" + unit + "\" is not the name of a systemd service.",
                    "Give a name such as etcd.service.");
        }
        StartedBy startedBy = unit == null ? StartedBy.UNKNOWN : StartedBy.service(unit);
        return hosts.stream().map(host -> MemberLocation.on(host, startedBy)).toList();
    }
}
