package io.etcdtls.deployment;

import io.etcdtls.cluster.FileSnapshot;
import io.etcdtls.cluster.HostFile;
import io.etcdtls.host.HostFiles;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Predicate;
import java.util.regex.Pattern;

/**
 * Follows a command line through shells and wrappers until it arrives at etcd, and keeps what it reads on the way. One
 * tracer serves one reading of one deployment.
 */
public final class CommandTracer {
    static final int MAX_DEPTH = 16;

    private static final int MAX_FILES = 200;

    private static final Pattern INTERPRETER =
            Pattern.compile("#!.*\\b((ba|da|a|k|z)?sh|openrc-run|runscript|init-d-script)\\b");

    private final RecordedFiles files;
    private final Predicate<StartCommand> sought;
    private final List<ConfigProblem> problems = new ArrayList<>();
    private Optional<Container> container = Optional.empty();
    private String workingFolder = "";
    private String tlsFolder = "/etc/etcdtls";
    private final Map<String, Map<String, SourceText>> pipes = new HashMap<>();
    private final ArgumentsFiles argumentsFiles = new ArgumentsFiles(this);
    private List<ShellCommand> pipeline = List.of();
    private String user = "";
    private int filesRead;

    public CommandTracer(HostFiles files) {
        this(files, StartCommand::isEtcd);
    }

    /** One that looks for another program than etcd. */
    public CommandTracer(HostFiles files, Predicate<StartCommand> sought) {
        this.files = new RecordedFiles(files);
        this.sought = sought;
    }

    /** A kind reads through this view, so that the deployment knows what it depends on. */
    public HostFiles files() {
        return files;
    }

    public void report(ConfigProblem problem) {
        problems.add(problem);
    }

    /** From here on, paths are the container's. */
    public void enter(Container entered) {
        container = Optional.of(entered);
        workingFolder = "";
    }

    /** From here on, relative paths start there. An empty folder changes nothing. */
    public void changeTo(String folder) {
        String next = HostFile.resolve(workingFolder, folder);
        workingFolder = folder.isEmpty()
                ? workingFolder
                : next.startsWith("/") && !next.contains(SourceText.UNKNOWN) ? next : "";
    }

    /** The variables that a script's {@code <(env)} prints, if this path stands for one. */
    public Optional<Map<String, SourceText>> piped(String path) {
        return Optional.ofNullable(pipes.get(path));
    }

    String pipe(Map<String, SourceText> variables) {
        String path = "/dev/fd/" + pipes.size();
        pipes.put(path, variables);
        return path;
    }

    /** From here on, commands run as this user, which may be given as "user:group". */
    public void runAs(String name) {
        user = name.split(":", 2)[0];
    }

    /** Empty if nothing on the way to etcd named one. */
    public String user() {
        return user;
    }

    ArgumentsFiles argumentsFiles() {
        return argumentsFiles;
    }

    /** Names what feeds the next command. It is read only if that command turns its input into arguments. */
    void feed(List<ShellCommand> commands) {
        pipeline = commands;
    }

    String input() {
        return argumentsFiles.printed(pipeline);
    }

    public void keepTlsFilesIn(String folder) {
        tlsFolder = folder;
    }

    /** Ends the reading, with the command that reaches etcd if there is one. */
    public Configuration configuration(Optional<StartCommand> found) {
        Optional<StartCommand> etcd = found.map(argumentsFiles::placed);
        Settings settings = etcd.map(call -> SettingsReader.inFiles(call, this::seenByProcess, this::report))
                .orElse(Settings.NONE);
        return new Configuration(
                etcd,
                settings,
                problems.stream().distinct().toList(),
                container,
                workingFolder,
                tlsFolder,
                files.read(),
                files.paths());
    }

    /** The command that reaches etcd, if this one leads there. */
    public Optional<StartCommand> follow(StartCommand call) {
        return follow(call, 0);
    }

    private HostFile seenByProcess(String path) {
        String absolute = HostFile.resolve(workingFolder, path);
        return files.get(container.map(inside -> inside.hostPath(absolute)).orElse(absolute));
    }

    Optional<String> read(String path, int depth) {
        if (depth > MAX_DEPTH || ++filesRead > MAX_FILES) {
            throw new IllegalArgumentException(
                    "its scripts pass the limit of " + MAX_DEPTH + " levels or " + MAX_FILES + " files");
        }
        HostFile file = seenByProcess(path);
        return file.isFile() ? Optional.of(file.content().text()) : Optional.empty();
    }

    Optional<StartCommand> follow(StartCommand call, int depth) {
        if (depth > MAX_DEPTH) {
            throw new IllegalArgumentException("its commands nest past the limit of " + MAX_DEPTH + " levels");
        }
        Optional<Container> outside = container;
        String folderOutside = workingFolder;
        String userOutside = user;
        Optional<StartCommand> etcd = call.arguments().isEmpty() ? Optional.empty() : followProgram(call, depth);
        if (etcd.isEmpty()) {
            // A script may run another script, container or daemon first. It then goes on where it was, and as who it
            // was.
            container = outside;
            workingFolder = folderOutside;
            user = userOutside;
        }
        return etcd;
    }

    private Optional<StartCommand> followProgram(StartCommand call, int depth) {
        SourceText program = call.arguments().get(0);
        Optional<StartCommand> inner = Deployments.KINDS.stream()
                .flatMap(kind -> kind.unwrap(call, this).stream())
                .findFirst()
                .or(() -> Launchers.unwrap(call, this));
        if (inner.isPresent()) {
            return follow(inner.get(), depth + 1);
        }

        if (HostFile.name(program.text()).matches("(ba|da|a|k|z)?sh")) {
            return shell(call.arguments().subList(1, call.arguments().size()), call.variables(), depth);
        }

        String path = program.text();
        String script = path.contains("/") && !path.matches("/(usr/)?s?bin/(?!.*etcd).*")
                ? read(path, depth).orElse("")
                : "";
        if (!INTERPRETER.matcher(script).lookingAt()) {
            return Optional.of(call).filter(sought);
        }
        if (script.split("\n", 2)[0].endsWith("\r")) {
            report(ConfigProblem.malformed(
                    path + ":1",
                    "This line ends in a carriage return, so the script's interpreter cannot be started.",
                    "Save the file with Unix line ends."));
        }
        return new ShellScript(this, call.arguments(), call.variables())
                .start(script, line -> path + ":" + line, depth + 1);
    }

    private Optional<StartCommand> shell(List<SourceText> arguments, Map<String, SourceText> variables, int depth) {
        List<SourceText> operands = arguments.stream()
                .dropWhile(word -> word.text().matches("-\\S*|pipefail"))
                .toList();
        if (operands.isEmpty()) {
            return Optional.empty();
        }
        SourceText first = operands.get(0);
        if (arguments.stream()
                .takeWhile(word -> !word.equals(first))
                .anyMatch(word -> word.text().matches("-[a-z]*c[a-z]*"))) {
            return new ShellScript(this, operands.subList(1, operands.size()), variables)
                    .start(first.text(), line -> first.where(), depth + 1);
        }
        return read(first.text(), depth)
                .flatMap(text -> new ShellScript(this, operands, variables)
                        .start(text, line -> first.text() + ":" + line, depth + 1));
    }

    /** A view of a host's files that remembers what was asked of it. */
    private static final class RecordedFiles implements HostFiles {
        private final HostFiles host;
        private final Map<String, HostFile> read = new HashMap<>();
        private final Set<String> paths = new TreeSet<>();

        RecordedFiles(HostFiles host) {
            this.host = host;
        }

        @Override
        public HostFile get(String path) {
            paths.add(path);
            return read.computeIfAbsent(path, host::get);
        }

        @Override
        public void prefetch(Collection<String> wanted) {
            paths.addAll(wanted);
            host.prefetch(wanted);
        }

        FileSnapshot read() {
            return new FileSnapshot(read);
        }

        List<String> paths() {
            return paths.stream().filter(path -> path.startsWith("/")).toList();
        }
    }
}
