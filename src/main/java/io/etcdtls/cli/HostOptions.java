package io.etcdtls.cli;

import io.etcdtls.cluster.Failure;
import io.etcdtls.deployment.StartedBy;
import io.etcdtls.host.ThisMachine;
import io.etcdtls.lifecycle.LiveCluster;
import io.etcdtls.pki.CertificateFolder;
import io.etcdtls.planfile.Plan;
import io.etcdtls.survey.MemberLocation;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Spec;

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

    // --local is a connection option, since commands that take only a plan have it too.
    @Spec(Spec.Target.MIXEE)
    @Nullable
    CommandSpec command;

    /** Whether hosts name the cluster. Beside a plan, --local only says how to reach one of them. */
    boolean given() {
        return !hosts.isEmpty() || (local() && valueOf("-f").isEmpty());
    }

    void requireEither(boolean planGiven) {
        if (given() == planGiven) {
            throw Failure.invalid("--host", "The cluster is named by either --host or -f.", "Give one of them.");
        }
    }

    /** The plan's cluster, or with no plan that of these hosts. */
    LiveCluster open(Optional<Plan> plan, ConnectionOptions connection, List<CertificateFolder> folders) {
        return plan.isPresent() ? connection.open(plan.get(), folders) : connection.open(locations(), folders);
    }

    private boolean local() {
        return valueOf("--local").equals(Optional.of(true));
    }

    private Optional<Object> valueOf(String option) {
        return Optional.ofNullable(command).map(spec -> spec.findOption(option)).map(found -> found.<Object>getValue());
    }

    List<MemberLocation> locations() {
        if (hosts.isEmpty() && !local()) {
            throw Failure.invalid(
                    "--host", "No host is named.", "Name one member's host with --host, or give --local on one.");
        }
        if (unit != null && !unit.matches("\\w[\\w:.@\\\\-]*")) {
            throw Failure.invalid(
                    "--unit",
                    "\"" + unit + "\" is not the name of a systemd service.",
                    "Give a name such as etcd.service.");
        }
        StartedBy startedBy = unit == null ? StartedBy.UNKNOWN : StartedBy.service(unit);
        List<String> named = hosts.isEmpty() ? List.of(ThisMachine.destination()) : hosts;
        return named.stream().map(host -> MemberLocation.on(host, startedBy)).toList();
    }
}
