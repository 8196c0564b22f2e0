package io.etcdtls.deployment;

import static java.util.stream.Collectors.joining;

import io.etcdtls.cluster.HostFile;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** The files whose words become arguments, as through "$(cat FILE)" or xargs, and the line that each flag stands on. */
public final class ArgumentsFiles {
    private static final Pattern PIECE =
            Pattern.compile("'([^']*+)'|\"((?:[^\"\\\\]++|\\\\.)*+)\"|\\\\(.)|(\\s++)|(.)", Pattern.DOTALL);
    private static final Pattern NAME = Pattern.compile("(?<![^\\s\"'])(--?[a-z][\\w-]*+|ETCD_\\w++)");
    // What these hold now says nothing about the next start.
    private static final Pattern PASSING = Pattern.compile("/(proc|sys|dev|run|var/run)/.*|.*\\.pid");
    private static final Pattern COMMENTS = Pattern.compile("\\^(\\\\s\\*| \\*|\\[\\[:space:]]\\*)?#");

    private final CommandTracer tracer;
    private final Map<String, String> places = new HashMap<>();

    ArgumentsFiles(CommandTracer tracer) {
        this.tracer = tracer;
    }

    /** Splits as xargs, Compose and Python's shlex do: quotes and backslashes count, and nothing is expanded. */
    public static List<String> split(String text) {
        List<StringBuilder> words = new ArrayList<>();
        boolean open = false;
        Matcher piece = PIECE.matcher(text);
        while (piece.find()) {
            if (piece.group(4) == null) {
                if (!open) {
                    words.add(new StringBuilder());
                }
                words.get(words.size() - 1)
                        .append(
                                piece.group(2) != null
                                        ? piece.group(2).replaceAll("\\\\([\"\\\\])", "$1")
                                        : piece.group(piece.group(1) != null ? 1 : piece.group(3) != null ? 3 : 5));
            }
            open = piece.group(4) == null;
        }
        return words.stream().map(StringBuilder::toString).toList();
    }

    String read(String path) {
        Optional<String> text =
                path.contains(SourceText.UNKNOWN) || PASSING.matcher(path).matches()
                        ? Optional.empty()
                        : tracer.read(path, 0);
        List<String> lines = text.orElse("").lines().toList();
        for (int i = 0; i < lines.size(); i++) {
            Matcher name = NAME.matcher(lines.get(i).stripLeading().startsWith("#") ? "" : lines.get(i));
            while (name.find()) {
                places.put(name.group(), path + ":" + (i + 1));
            }
        }
        return text.orElse(SourceText.UNKNOWN);
    }

    /** What a pipeline prints. That is known only where it passes files on, at most without their comments. */
    String printed(List<ShellCommand> pipeline) {
        String text = SourceText.UNKNOWN;
        for (ShellCommand command : pipeline) {
            List<String> words = command.texts();
            String program = words.isEmpty() ? "cat" : HostFile.name(words.get(0));
            List<String> operands = words.stream().skip(1).toList();
            text = command.input().isEmpty() ? text : read(command.input());
            if (program.equals("cat")) {
                text = operands.isEmpty()
                        ? text
                        : operands.stream().map(this::read).collect(joining());
            } else if (program.equals("xargs") && operands.isEmpty()) {
                text = String.join(" ", split(text));
            } else if (program.equals("tr") && operands.equals(List.of("\\n", " "))) {
                text = text.replace('\n', ' ');
            } else if (program.equals("basename") && operands.size() == 1) {
                text = operands.get(0).contains(SourceText.UNKNOWN)
                        ? SourceText.UNKNOWN
                        : HostFile.name(operands.get(0));
            } else if (program.equals("grep")
                    && operands.size() > 1
                    && operands.get(0).matches("-E?vE?")
                    && COMMENTS.matcher(operands.get(1)).matches()) {
                text = (operands.size() == 2 ? text : read(operands.get(2)))
                        .replaceAll(operands.get(1).equals("^#") ? "(?m)^#.*\\n?" : "(?m)^[ \\t]*+#.*\\n?", "");
            } else {
                return SourceText.UNKNOWN;
            }
            if (!command.joiner().equals("|")) {
                break;
            }
        }
        return text.replaceFirst("(?<!\\n)\\n++\\z", "");
    }

    /** The same command, with each flag and variable that came from such a file placed there. */
    StartCommand placed(StartCommand call) {
        Map<String, SourceText> variables = new HashMap<>(call.variables());
        variables.replaceAll((name, value) -> OwnFile.isOurs(value.where())
                ? value
                : new SourceText(value.text(), places.getOrDefault(name, value.where())));
        return new StartCommand(
                call.arguments().stream()
                        .map(word -> new SourceText(
                                word.text(), places.getOrDefault(word.text().split("=", 2)[0], word.where())))
                        .toList(),
                variables);
    }
}
