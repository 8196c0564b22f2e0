package io.etcdtls.planfile;

import java.util.List;
import java.util.stream.Collectors;

/**
 * An entry of a plan's "applications": a client of etcd whose files etcdtls keeps current on its hosts.
 *
 * @param hosts SSH destinations, in the order in which they are reloaded. They need not be members.
 * @param folder where the files lie on each host
 * @param owner USER or USER:GROUP
 * @param reload a shell command that makes the application read its files again, or empty if it needs none
 * @param commonName false for a pair without one, which a client of the JSON gateway needs under RBAC
 */
public record PlannedApplication(
        String name, List<String> hosts, String folder, String owner, String reload, boolean commonName) {
    public String caFile() {
        return folder + "/ca.pem";
    }

    public String certificateFile() {
        return folder + "/" + name + ".pem";
    }

    public String keyFile() {
        return folder + "/" + name + "-key.pem";
    }

    public List<String> files() {
        return List.of(caFile(), certificateFile(), keyFile());
    }

    /** The entry as one line of YAML, without the dash. */
    public String entry() {
        return "{name: " + PlanWriter.scalar(name)
                + hosts.stream().map(PlanWriter::scalar).collect(Collectors.joining(", ", ", hosts: [", "]"))
                + ", folder: " + PlanWriter.scalar(folder)
                + ", owner: " + PlanWriter.scalar(owner)
                + (reload.isEmpty() ? "" : ", reload: " + PlanWriter.scalar(reload))
                + (commonName ? "" : ", common-name: false")
                + "}";
    }
}
