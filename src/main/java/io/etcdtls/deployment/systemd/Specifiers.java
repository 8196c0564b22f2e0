package io.etcdtls.deployment.systemd;

import io.etcdtls.cluster.HostFile;
import io.etcdtls.deployment.EnvironmentFile;
import io.etcdtls.deployment.Expansion;
import io.etcdtls.deployment.HostSpecifiers;
import io.etcdtls.deployment.SourceText;
import io.etcdtls.host.HostFiles;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * What the system manager puts in place of "%" and a letter.
 *
 * @param fragment the path of the unit's main file
 */
record Specifiers(HostFiles files, String unit, String fragment) {
    private static final Pattern SPECIFIER = Pattern.compile("%(.)");
    private static final Pattern ESCAPE = Pattern.compile("\\\\x([0-7][0-9a-fA-F])");

    /** In a copy of a host, those that depend on the running host stay unknown. */
    String expand(String text) {
        return Expansion.substitute(SPECIFIER, text, this::value);
    }

    private String value(String letter) {
        String full = unit.replaceFirst("\\.service$", "");
        String prefix = full.split("@", -1)[0];
        String instance = full.contains("@") ? full.substring(full.indexOf('@') + 1) : "";
        return switch (letter) {
            case "%" -> "%";
            case "n" -> unit;
            case "N" -> full;
            case "p" -> prefix;
            case "i" -> instance;
            case "j" -> prefix.substring(prefix.lastIndexOf('-') + 1);
            case "P" -> unescape(prefix);
            case "I" -> unescape(instance);
            case "J" -> unescape(value("j"));
            case "f" -> "/" + unescape(instance.isEmpty() ? prefix : instance);
            case "y" -> files.get(fragment).realPath();
            case "Y" -> HostFile.parent(value("y"));
            case "d" -> Sandbox.credentialsFolder(unit);
            case "t" -> "/run";
            case "C" -> "/var/cache";
            case "D" -> "/usr/share";
            case "E" -> "/etc";
            case "L" -> "/var/log";
            case "S" -> "/var/lib";
            case "T" -> "/tmp";
            case "V" -> "/var/tmp";
            // These are the manager's user, whatever User= says.
            case "u", "g" -> "root";
            case "U", "G" -> "0";
            case "h" -> "/root";
            case "o" -> release("ID");
            case "w" -> release("VERSION_ID");
            case "W" -> release("VARIANT_ID");
            case "B" -> release("BUILD_ID");
            case "M" -> release("IMAGE_ID");
            case "A" -> release("IMAGE_VERSION");
            case "q" ->
                field("/etc/machine-info", "PRETTY_HOSTNAME")
                        .filter(name -> !name.isEmpty())
                        .orElseGet(() -> value("l"));
            case "H", "l", "m", "b", "v", "a" ->
                HostSpecifiers.value(files, letter).orElse(SourceText.UNKNOWN);
            default -> SourceText.UNKNOWN;
        };
    }

    private String release(String name) {
        return field("/etc/os-release", name)
                .or(() -> field("/usr/lib/os-release", name))
                .orElse(SourceText.UNKNOWN);
    }

    /** Empty without the file. A field that the file lacks is the empty text. */
    private Optional<String> field(String path, String name) {
        return Optional.of(files.get(path))
                .filter(HostFile::isFile)
                .map(file -> EnvironmentFile.systemd(path, file.content().text(), problem -> {}).stream()
                        .filter(line -> line.name().equals(name))
                        .map(line -> line.value().text())
                        .reduce("", (earlier, later) -> later));
    }

    private static String unescape(String name) {
        return ESCAPE.matcher(name.replace('-', '/'))
                .replaceAll(code -> Matcher.quoteReplacement(Character.toString(Integer.parseInt(code.group(1), 16))));
    }
}
