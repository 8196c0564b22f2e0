package io.etcdtls.cli;

import io.etcdtls.audit.FindingId;
import io.etcdtls.cluster.Failure;
import io.etcdtls.lifecycle.Waivers;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.TreeSet;
import picocli.CommandLine.Option;

/** The two ways to lower a check. There is no --force. */
final class CheckOptions {
    @Option(
            names = "--ignore-check",
            paramLabel = "ID",
            split = ",",
            description = "Lower this finding to a warning. It is journalled.")
    List<String> ignored = new ArrayList<>();

    @Option(
            names = "--allow-downtime",
            description = "Accept that restarts stop a cluster of one or two voters, or the only kube-apiserver.")
    boolean allowDowntime;

    Waivers waivers() {
        for (String id : ignored) {
            if (Arrays.stream(FindingId.values()).noneMatch(known -> known.id().equals(id))) {
                throw Failure.invalid(
                        "--ignore-check", "\"" + id + "\" is not a finding.", "docs/findings.md lists them.");
            }
        }
        return new Waivers(new TreeSet<>(ignored), allowDowntime);
    }
}
