package io.etcdtls.deployment.container;

import io.etcdtls.cluster.Blob;
import io.etcdtls.deployment.CommandText;
import io.etcdtls.deployment.CommandTracer;
import io.etcdtls.deployment.ContainerRun;
import io.etcdtls.deployment.NotInControl;
import io.etcdtls.deployment.OwnFile;
import io.etcdtls.deployment.SettingsChange;
import io.etcdtls.deployment.SourceText;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;

/**
 * The script that holds a member's {@code docker run}, without the settings that are to change. It is edited in place,
 * unless it is the system's or other units run it too. Then the unit gets a copy of its own.
 *
 * @param before the text up to the command
 * @param unit what our drop-in does to ExecStart
 */
record WrapperScript(String path, String before, String command, String after, Map<String, Blob> unit) {
    private static final String COPY = "/etcdtls.sh";
    private static final Pattern COPIED_FROM = Pattern.compile("(?m)^# overrides (/\\S+) \\w{12}$");
    // An update replaces what is here, and on Flatcar it is read-only.
    private static final Pattern SYSTEM = Pattern.compile("/(usr/(?!local/)|lib/|nix/).*");

    static String copyIn(String folder) {
        return folder + COPY;
    }

    static WrapperScript of(ContainerInUnit member, SettingsChange change) throws NotInControl {
        ContainerRun run = member.run();
        String path = run.engine().file();
        String text = member.configuration().editable(path);
        Set<String> keys = change.settings().keySet();
        Set<String> places = new HashSet<>(Set.of(run.engine().where()));
        keys.forEach(key -> places.add(member.settings().where(key, "")));

        // Only the commands that give etcd these settings lose them: etcdctl has flags of the same names.
        List<String> commands = new ArrayList<>();
        int ours = -1;
        int line = 1;
        for (String command : text.split("(?<=\\n)(?<!\\\\\\n)", -1)) {
            int lines = (int) command.chars().filter(c -> c == '\n').count();
            List<String> spanned = IntStream.range(line, line + Math.max(1, command.endsWith("\n") ? lines : lines + 1))
                    .mapToObj(number -> path + ":" + number)
                    .toList();
            ours = spanned.contains(run.engine().where()) ? commands.size() : ours;
            commands.add(
                    spanned.stream().anyMatch(places::contains)
                            ? CommandText.SCRIPT.withoutSettings(command, keys)
                            : command);
            line += lines;
        }
        if (ours < 0) {
            throw new NotInControl("the " + run + " at " + run.engine().where() + " is in neither a unit nor a script");
        }
        String before = String.join("", commands.subList(0, ours));
        String after = String.join("", commands.subList(ours + 1, commands.size()));
        boolean shared = run.sharedScript() || member.label().contains("@");
        if (path.endsWith(COPY)
                || !(shared
                        || SYSTEM.matcher(member.files().get(path).realPath()).matches())) {
            return new WrapperScript(
                    path, before, commands.get(ours), after, member.service().editStart(change, start -> start));
        }
        return new WrapperScript(
                copyIn(change.folder()),
                before.replaceFirst(
                        "\n", Matcher.quoteReplacement("\n" + OwnFile.HEADER + OwnFile.maskMark(path, text) + "\n")),
                commands.get(ours),
                after,
                runCopy(member, change, path, text));
    }

    private static Map<String, Blob> runCopy(ContainerInUnit member, SettingsChange change, String path, String text)
            throws NotInControl {
        boolean secret = (Integer.parseInt(member.files().get(path).mode(), 8) & 04) == 0;
        String obstacle = secret
                ? "it is not for everyone to read"
                : Pattern.compile("\\$\\{?0|BASH_SOURCE").matcher(text).find()
                        ? "it depends on its own path"
                        : text.startsWith("#!")
                                        && member.service().starts().stream()
                                                .allMatch(
                                                        start -> start.matches("-?" + Pattern.quote(path) + "(\\s.*)?"))
                                ? ""
                                : "ExecStart does not run it directly";
        if (!obstacle.isEmpty()) {
            throw new NotInControl(
                    path + " is not this member's alone, and cannot be copied since " + obstacle,
                    "Give " + member.label() + " a script of its own under /usr/local/bin.");
        }
        // Our files are not executable, so the unit names the interpreter.
        String copy = text.lines().findFirst().orElseThrow().substring(2).strip() + " "
                + ContainerInUnit.plain(copyIn(change.folder()));
        return member.service()
                .editStart(change, start -> start.replaceFirst(Pattern.quote(path), Matcher.quoteReplacement(copy)));
    }

    /** The files to write so that the script has this command in place of its own. */
    Map<String, Blob> with(String edited) {
        Map<String, Blob> written = new LinkedHashMap<>();
        written.put(path, Blob.of(before + edited + after));
        written.putAll(unit);
        return written;
    }

    /** A copy hides what an update does to the original. */
    static void reportOutdatedCopy(SourceText command, CommandTracer tracer) {
        if (command.file().endsWith(COPY)) {
            Matcher source = COPIED_FROM.matcher(
                    tracer.files().get(command.file()).content().text());
            if (source.find() && tracer.files().get(source.group(1)).isFile()) {
                String original = source.group(1);
                OwnFile.reportMasked(
                        original,
                        new SourceText(tracer.files().get(original).content().text(), original),
                        command,
                        tracer);
            }
        }
    }
}
