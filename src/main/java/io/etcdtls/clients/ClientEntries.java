package io.etcdtls.clients;

import io.etcdtls.host.Script;
import io.etcdtls.planfile.Plan;
import io.etcdtls.planfile.PlannedApplication;
import io.etcdtls.survey.ClientSetup;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** Gives clients their entries for the plan's "applications". The hosts that run a client alike share one. */
record ClientEntries(List<ClientSetup> setups, Optional<Plan> plan) {
    /** Stands for the hosts of a client that was not seen. */
    static final String ANY_HOST = "HOST";

    ClientEntries {
        // APISIX has a process that runs as root beside its workers, and it is the workers that must read the key.
        List<ClientSetup> all = setups;
        setups = all.stream()
                .filter(setup -> !setup.user().equals("0")
                        || all.stream()
                                .noneMatch(other -> other.program() == setup.program()
                                        && other.host().equals(setup.host())
                                        && other.place().equals(setup.place())
                                        && !other.user().equals("0")))
                .toList();
    }

    /** An entry that the plan has under this name keeps all that it says, and gains the hosts that it lacks. */
    PlannedApplication of(ClientSetup setup) {
        List<ClientSetup> same = setups.stream()
                .filter(other -> other.program() == setup.program())
                .toList();
        int kind = same.stream().map(ClientEntries::kind).distinct().toList().indexOf(kind(setup));
        String suffix = kind == 0 ? "" : "-" + (kind + 1);
        String name = setup.program().label() + suffix;
        PlannedApplication entry = plan.stream()
                .flatMap(found -> found.applications().stream())
                .filter(application -> application.name().equals(name))
                .findFirst()
                // RBAC may be turned on later, and the JSON gateway then refuses any certificate with a common name.
                .orElse(new PlannedApplication(
                        name,
                        List.of(),
                        folder(setup) + suffix,
                        setup.owner(),
                        reload(setup),
                        setup.program() == ClientSetup.Program.KUBE_APISERVER));
        List<String> hosts = Stream.concat(
                        entry.hosts().stream(),
                        same.stream()
                                .filter(other -> kind(other).equals(kind(setup)))
                                .map(ClientSetup::host)
                                .filter(host -> entry.hosts().isEmpty() || !host.equals(ANY_HOST)))
                .distinct()
                .toList();
        return new PlannedApplication(name, hosts, entry.folder(), entry.owner(), entry.reload(), entry.commonName());
    }

    private static List<String> kind(ClientSetup setup) {
        return List.of(setup.owner(), setup.unit(), setup.start().name());
    }

    private static String folder(ClientSetup setup) {
        return switch (setup.program()) {
            case KUBE_APISERVER -> "/etc/kubernetes/pki/etcd-client";
            case PATRONI -> "/etc/patroni/etcd";
            case APISIX -> "/etc/apisix/etcd";
        };
    }

    private static String reload(ClientSetup setup) {
        if (setup.unit().isEmpty() || setup.start() == ClientSetup.Start.POD) {
            return "";
        }
        return switch (setup.program()) {
            // Patroni reads its files for each new connection. A restart would stop PostgreSQL.
            case PATRONI -> "";
            // It reads its CA file only at start, and has to serve again before the next host's restarts.
            case KUBE_APISERVER -> "systemctl try-restart " + Script.word(setup.unit()) + " && sleep 10";
            case APISIX -> "systemctl try-reload-or-restart " + Script.word(setup.unit());
        };
    }
}
