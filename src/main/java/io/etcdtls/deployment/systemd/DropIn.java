package io.etcdtls.deployment.systemd;

import io.etcdtls.cluster.Blob;
import io.etcdtls.deployment.CommandTracer;
import io.etcdtls.deployment.EnvironmentFile;
import io.etcdtls.deployment.OwnFile;
import io.etcdtls.deployment.Settings;
import io.etcdtls.deployment.SourceText;
import io.etcdtls.host.HostFiles;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.UnaryOperator;

/** The two files that this tool adds to a unit: a drop-in that sorts last, and the environment file that it names. */
final class DropIn {
    private DropIn() {}

    /** Our ExecStart hides whatever the operator does to theirs afterwards. */
    static void reportMaskedStart(UnitFile unit, CommandTracer tracer) {
        unit.all("ExecStart").stream()
                .filter(start -> OwnFile.isOurs(start.where()))
                .findFirst()
                .ifPresent(ours -> operatorsStart(unit)
                        .ifPresent(theirs -> OwnFile.reportMasked("ExecStart", theirs, ours, tracer)));
    }

    private static Optional<SourceText> operatorsStart(UnitFile unit) {
        return unit.directives().stream()
                .filter(directive -> directive.key().equals("ExecStart")
                        && !OwnFile.isOurs(directive.value().where()))
                .map(UnitFile.Directive::value)
                .reduce((earlier, later) -> later);
    }

    /**
     * The files that give the unit these settings as variables. One that would say nothing is left out.
     *
     * @param strip takes settings out of ExecStart, and out of variables such as DAEMON_ARGS
     * @param extend then changes ExecStart alone
     */
    static Map<String, Blob> write(
            HostFiles files,
            String unitName,
            String folder,
            Map<String, String> changes,
            UnaryOperator<String> strip,
            UnaryOperator<String> extend) {
        UnitFile unit = UnitFile.load(files, unitName, problem -> {}).orElseThrow();
        UnitVariables present = new UnitVariables(unit, files, problem -> {});
        String environmentFile = environmentFile(folder);
        Map<String, String> variables = new TreeMap<>();
        present.values().forEach((name, value) -> {
            String stripped = strip.apply(value.text());
            if (OwnFile.isOurs(value.where()) || !stripped.equals(value.text())) {
                variables.put(name, stripped);
            }
        });
        changes.forEach((key, value) -> variables.put(Settings.variable(key), value));

        StringBuilder environment = new StringBuilder(OwnFile.HEADER);
        variables.forEach((name, value) ->
                environment.append(EnvironmentFile.line(name, value)).append('\n'));
        environment.append(OwnFile.maskMarks(present.assignments(), variables.keySet()));

        Map<String, Blob> written = new LinkedHashMap<>();
        StringBuilder lines = new StringBuilder();
        if (!variables.isEmpty()) {
            written.put(environmentFile, Blob.of(environment.toString()));
            lines.append("EnvironmentFile=")
                    .append(environmentFile.replace("%", "%%"))
                    .append('\n');
        }
        for (SourceText start : unit.all("ExecStart")) {
            String edited = extend.apply(strip.apply(start.text()));
            if (OwnFile.isOurs(start.where()) || !edited.equals(start.text())) {
                operatorsStart(unit)
                        .ifPresent(theirs -> lines.append(OwnFile.maskMark("ExecStart", theirs.text()))
                                .append('\n'));
                lines.append("ExecStart=\nExecStart=").append(edited).append('\n');
            }
        }
        if (!lines.isEmpty()) {
            written.put(path(unitName, unit.dropIns()), Blob.of(OwnFile.HEADER + "[Service]\n" + lines));
        }
        return written;
    }

    static String environmentFile(String folder) {
        return folder + "/etcdtls.env";
    }

    /** @param dropIns the names of the unit's drop-ins, in order */
    static String path(String unitName, List<String> dropIns) {
        return "/etc/systemd/system/" + unitName + ".d/" + OwnFile.dropInName(dropIns);
    }
}
