package io.etcdtls.deployment;

import io.etcdtls.cluster.Blob;
import io.etcdtls.host.HostFiles;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** The two files that this tool adds to a unit: a drop-in that sorts last, and the environment file that it names. */
final class OwnFiles {
    private static final String HEADER = "# Written by etcdtls (format 1). \"etcdtls rollback\" removes it.\n";

    private static final Pattern OURS = Pattern.compile(".*/((z+-|~)etcdtls\\.conf|etcdtls\\.env)(:\\d+)?");

    private OwnFiles() {}

    static boolean isOurs(String where) {
        return OURS.matcher(where).matches();
    }

    /** Records what an override hides, so that the audit can tell a later edit from the original. */
    static String maskMark(String name, String value) {
        return "# overrides " + name + " " + Blob.of(value).sha256().substring(0, 12);
    }

    static Optional<Located> operatorsStart(Unit unit) {
        return unit.directives().stream()
                .filter(directive -> directive.key().equals("ExecStart")
                        && !isOurs(directive.value().where()))
                .map(Unit.Directive::value)
                .reduce((earlier, later) -> later);
    }

    /** @param stripFlags also take these settings out of ExecStart, and out of variables such as DAEMON_ARGS */
    static Map<String, Blob> write(
            HostFiles files, Starter starter, String folder, Map<String, String> changes, boolean stripFlags) {
        Unit unit = Unit.load(files, starter.name(), note -> {}).orElseThrow();
        UnitLaunch launch = new UnitLaunch(files);
        launch.read(starter, Optional.empty());
        String environmentFile = folder + "/etcdtls.env";
        Map<String, String> variables = new TreeMap<>();
        launch.variables().forEach((name, value) -> {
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
                        launch.overridden().stream(),
                        launch.variables().entrySet().stream()
                                .map(entry -> new EnvironmentFile.Assignment(entry.getKey(), entry.getValue())))
                .filter(theirs -> variables.containsKey(theirs.name())
                        && !isOurs(theirs.value().where()))
                .map(theirs -> maskMark(theirs.name(), theirs.value().text()))
                .sorted()
                .distinct()
                .forEach(mark -> environment.append(mark).append('\n'));

        StringBuilder dropIn =
                new StringBuilder(HEADER + "[Service]\nEnvironmentFile=" + environmentFile.replace("%", "%%") + "\n");
        for (Located start : unit.all("ExecStart")) {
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
        written.put(dropInPath(unit), Blob.of(dropIn.toString()));
        return written;
    }

    private static String dropInPath(Unit unit) {
        String last = unit.dropIns().isEmpty()
                ? ""
                : unit.dropIns().get(unit.dropIns().size() - 1);
        String name = Stream.of("zz-", "zzzzzzzz-")
                .map(prefix -> prefix + "etcdtls.conf")
                .filter(ours -> ours.compareTo(last) >= 0)
                .findFirst()
                .orElse("~etcdtls.conf");
        return "/etc/systemd/system/" + unit.name() + ".d/" + name;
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
