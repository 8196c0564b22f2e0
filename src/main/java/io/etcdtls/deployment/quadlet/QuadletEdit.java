package io.etcdtls.deployment.quadlet;

import io.etcdtls.cluster.Blob;
import io.etcdtls.deployment.CommandText;
import io.etcdtls.deployment.NotInControl;
import io.etcdtls.deployment.OwnFile;
import io.etcdtls.deployment.Settings;
import io.etcdtls.deployment.SettingsChange;
import io.etcdtls.deployment.SourceText;
import io.etcdtls.deployment.container.ContainerInUnit;
import io.etcdtls.deployment.container.ContainerSource;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.regex.MatchResult;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * Changes a quadlet by lines that come after the operator's, since the last value wins. They go into a drop-in of our
 * own or, where Podman reads none, between two comments at the end of [Container].
 */
record QuadletEdit(QuadletFile quadlet) implements ContainerSource {
    private static final String BEGIN =
            "# Added by etcdtls, down to its next comment. \"etcdtls rollback\" removes these lines.";
    private static final String END = "# End of the lines that etcdtls added.";

    @Override
    public Optional<String> generatedFrom() {
        return Optional.of(quadlet.path());
    }

    @Override
    public List<String> editedFiles(ContainerInUnit member, String folder) {
        return Stream.concat(Stream.of(quadlet.path()), quadlet.dropIn().stream())
                .toList();
    }

    @Override
    public List<Map<String, Blob>> edits(ContainerInUnit member, SettingsChange change) throws NotInControl {
        if (quadlet.path().endsWith("@.container")) {
            throw new NotInControl(
                    quadlet.path() + " is a template, so an edit would reach every instance",
                    "Give this member a .container file of its own.");
        }
        if (quadlet.dropIn().isPresent()) {
            String path = quadlet.dropIn().get();
            String earlier = quadlet.texts().entrySet().stream()
                    .filter(file -> OwnFile.isOurs(file.getKey()))
                    .map(Map.Entry::getValue)
                    .collect(Collectors.joining("\n"));
            List<String> lines = lines(member, change, earlier);
            Set<String> names = lines.stream().map(QuadletEdit::variable).collect(Collectors.toSet());
            StringBuilder marks = new StringBuilder(OwnFile.maskMarks(member.run().variables().stream(), names));
            for (String key : PodmanRun.ARGUMENTS) {
                if (lines.contains(key + "=")) {
                    quadlet.operators(key)
                            .ifPresent(theirs -> marks.append(OwnFile.maskMark(key, theirs.text()))
                                    .append('\n'));
                }
            }
            return List.of(
                    Map.of(path, Blob.of(OwnFile.HEADER + "[Container]\n" + String.join("\n", lines) + "\n" + marks)));
        }
        return List.of(Map.of(quadlet.path(), Blob.of(inPlace(member, change))));
    }

    private String inPlace(ContainerInUnit member, SettingsChange change) throws NotInControl {
        String text = member.configuration().editable(quadlet.path());
        String newline = text.contains("\r\n") ? "\r\n" : "\n";
        int from = text.indexOf(BEGIN);
        int to = text.indexOf(END, from) + END.length();
        String lead = "";
        if (from < 0 || to < from + END.length()) {
            from = endOfSection(text);
            to = from;
            lead = newline;
        }
        List<String> lines = lines(member, change, text.substring(from, to));
        return text.substring(0, from)
                + lead
                + BEGIN
                + newline
                + String.join(newline, lines)
                + newline
                + END
                + text.substring(to);
    }

    /** The end of the last line under the last [Container] that is not blank. */
    private static int endOfSection(String text) {
        int heading = Pattern.compile("(?m)^\\W*?\\[Container]")
                .matcher(text)
                .results()
                .filter(found -> !found.group().matches("(?s).*[#;][^\\n]*"))
                .mapToInt(MatchResult::end)
                .max()
                .orElse(0);
        Matcher next = Pattern.compile("(?m)^[ \\t]*\\[\\w[\\w-]*][ \\t]*$").matcher(text);
        return text.substring(0, next.find(heading) ? next.start() : text.length())
                .stripTrailing()
                .length();
    }

    /** Our earlier lines, brought up to date. */
    private List<String> lines(ContainerInUnit member, SettingsChange change, String earlier) throws NotInControl {
        Set<String> keys = change.settings().keySet();
        Set<String> names = keys.stream().map(Settings::variable).collect(Collectors.toSet());
        List<String> lines = earlier.lines()
                .filter(line -> line.matches("\\w+=.*") && !names.contains(variable(line)))
                .collect(Collectors.toCollection(ArrayList::new));
        member.volumes(change).forEach(volume -> lines.add("Volume=" + volume));
        change.settings()
                .forEach((key, value) -> lines.add("Environment=" + word(Settings.variable(key) + "=" + value)));
        for (String key : PodmanRun.ARGUMENTS) {
            List<SourceText> values =
                    key.equals("Exec") ? quadlet.last(key).stream().toList() : quadlet.values(key);
            String arguments = SourceText.join(values);
            String stripped = CommandText.UNIT.withoutSettings(arguments, keys).strip();
            if (!stripped.equals(arguments)) {
                lines.removeIf(line -> line.startsWith(key + "="));
                lines.add(key + "=");
                if (!stripped.isEmpty()) {
                    lines.add(key + "=" + stripped);
                }
            }
        }
        return lines;
    }

    private static String variable(String line) {
        return line.replaceFirst("^Environment=\"?(\\w+)=.*", "$1");
    }

    /** The generator splits the line, and systemd then expands what the generator wrote. */
    private static String word(String text) {
        String literal = text.replace("%", "%%").replace("$", "$$");
        return literal.matches("[^\\s\"'\\\\]*")
                ? literal
                : "\"" + literal.replaceAll("[\"\\\\]", "\\\\$0").replace("\n", "\\n") + "\"";
    }
}
