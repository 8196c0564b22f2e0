package io.etcdtls.deployment.systemd;

import io.etcdtls.cluster.Blob;
import io.etcdtls.deployment.EnvironmentFile;
import io.etcdtls.deployment.Settings;
import io.etcdtls.deployment.SourceText;
import io.etcdtls.host.HostFiles;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** The two files that this tool adds to a unit: a drop-in that sorts last, and the environment file that it names. */
final class DropIn {
    private static final String HEADER = "# Written by etcdtls (format 1). \"etcdtls rollback\" removes it.\n";

    private static final Pattern OURS = Pattern.compile(".*/((z+-|~)etcdtls\\.conf|etcdtls\\.env)(:\\d+)?");

    private DropIn() {}

    static boolean isOurs(String where) {
        return OURS.matcher(where).matches();
    }

    /** Records what an override hides, so that the audit can tell a later edit from the original. */
    static String maskMark(String name, String value) {
        return "# overrides " + name + " " + Blob.of(value).sha256().substring(0, 12);
    }

    static Optional<SourceText> operatorsStart(UnitFile unit) {
        return unit.directives().stream()
                .filter(directive -> directive.key().equals("ExecStart")
                        && !isOurs(directive.value().where()))
                .map(UnitFile.Directive::value)
                .reduce((earlier, later) -> later);
    }

    /** @param stripFlags also take these settings out of ExecStart, and out of variables such as DAEMON_ARGS */
    static Map<String, Blob> write(
            HostFiles files, String unitName, String folder, Map<String, String> changes, boolean stripFlags) {
        UnitFile unit = UnitFile.load(files, unitName, problem -> {}).orElseThrow();
        ServiceReader reader = new ServiceReader(files);
        reader.read(unitName, Optional.empty());
        String environmentFile = environmentFile(folder);
        Map<String, String> variables = new TreeMap<>();
        reader.variables().forEach((name, value) -> {
            String stripped = stripFlags ? strip(value.text(), changes.keySet()) : value.text();
            if (isOurs(value.where()) || !stripped.equals(value.text())) {
                variables.put(name, stripped);
            }
        });
        changes.forEach((key, value) -> variables.put(Settings.variable(key), value));

        StringBuilder environment = new StringBuilder(HEADER);
        variables.forEach((name, value) ->
                environment.append(EnvironmentFile.line(name, value)).append('\n'));
        Stream.concat(
                        reader.overridden().stream(),
                        reader.variables().entrySet().stream()
                                .map(entry -> new EnvironmentFile.Assignment(entry.getKey(), entry.getValue())))
                .filter(theirs -> variables.containsKey(theirs.name())
                        && !isOurs(theirs.value().where()))
                .map(theirs -> maskMark(theirs.name(), theirs.value().text()))
                .sorted()
                .distinct()
                .forEach(mark -> environment.append(mark).append('\n'));

        StringBuilder dropIn =
                new StringBuilder(HEADER + "[Service]\nEnvironmentFile=" + environmentFile.replace("%", "%%") + "\n");
        for (SourceText start : unit.all("ExecStart")) {
            String stripped = stripFlags ? strip(start.text(), changes.keySet()) : start.text();
            if (isOurs(start.where()) || !stripped.equals(start.text())) {
                operatorsStart(unit)
                        .ifPresent(theirs -> dropIn.append(maskMark("ExecStart", theirs.text()))
                                .append('\n'));
                dropIn.append("ExecStart=\nExecStart=").append(stripped).append('\n');
            }
        }
        Map<String, Blob> written = new LinkedHashMap<>();
        written.put(environmentFile, Blob.of(environment.toString()));
        written.put(path(unitName, unit.dropIns()), Blob.of(dropIn.toString()));
        return written;
    }

    static String environmentFile(String folder) {
        return folder + "/etcdtls.env";
    }

    /** @param dropIns the names of the unit's drop-ins, in order */
    static String path(String unitName, List<String> dropIns) {
        String last = dropIns.isEmpty() ? "" : dropIns.get(dropIns.size() - 1);
        String name = Stream.of("zz-", "zzzzzzzz-")
                .map(prefix -> prefix + "etcdtls.conf")
                .filter(ours -> ours.compareTo(last) >= 0)
                .findFirst()
                .orElse("~etcdtls.conf");
        return "/etc/systemd/system/" + unitName + ".d/" + name;
    }

    /** Works on the raw text, so that every other argument keeps its quotes, specifiers and variables. */
    private static String strip(String line, Set<String> keys) {
        String value = "(?:\\\\\"[^\"]*\\\\\"|\"[^\"]*\"|'[^']*'|[^\\s\"';]++)";
        String result = line;
        for (String key : keys) {
            String flag = "--?" + Pattern.quote(key);
            boolean onOff = key.endsWith("client-cert-auth");
            String rest = onOff ? "(?:=" + value + ")?" : "(?:=|\\s+)" + value;
            String quoted = onOff ? "(?:=[^\"']*)?\\1" : "(?:=[^\"']*\\1|\\1\\s+" + value + ")";
            result = result.replaceAll(
                    "(?:^|\\s++)(?:([\"'])" + flag + quoted + "|" + flag + rest + ")(?=[\\s\"';]|$)", "");
        }
        return result;
    }
}
