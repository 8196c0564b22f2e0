package io.etcdtls.survey;

import static java.util.stream.Collectors.joining;

import io.etcdtls.cluster.Redaction;
import io.etcdtls.deployment.Deployment;
import io.etcdtls.deployment.Settings;
import io.etcdtls.etcd.Handshake;
import io.etcdtls.etcd.Probes;
import io.etcdtls.host.Output;
import io.etcdtls.host.Script;
import java.time.Duration;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** A member's log: a file, if the plan or etcd's settings name one, and otherwise wherever its deployment keeps the output. */
public final class MemberLog {
    /** The journal is written a moment after the event. */
    public static final Duration LAG = Duration.ofMillis(200);

    /** What every release logs once it has started. */
    public static final String READY = "ready to serve client requests";

    private static final int MAX_LINES = 20_000;
    private static final Pattern JSON_FIELD = Pattern.compile(
            "\"(msg|remote-addr|error|remote-peer-id|path|environment-variable)\":\"((?:[^\"\\\\]++|\\\\.)*+)\"");
    private static final Pattern TROUBLE = Pattern.compile(
            "\"level\":\"(error|fatal|panic)\"| [CE] \\| |rejected connection|x509:|tls:|panic:|FATAL: |fatal error: |Failed |failed with|Control process exited|No space left|error verifying flags|flag provided but not defined");

    // From 3.6 each listener logs its own closing as an error, at every stop. Handshakes that a stop cuts short say no
    // more.
    private static final Pattern NORMAL_STOP = Pattern.compile(
            "(setting up serving from embedded etcd failed|rejected connection).*(mux: (server|listener) closed|http: Server closed|use of closed network connection|the server has been stopped|server is stopping)");

    private MemberLog() {}

    /** The plan names a path on the host, and etcd one that it sees itself. */
    private static Optional<String> file(MemberLocation location, Deployment deployment, Settings settings) {
        return Stream.concat(
                        Stream.of(location.logFile()),
                        Arrays.stream(settings.value("log-outputs").split(","))
                                .filter(path -> path.startsWith("/") && !path.matches("/dev/std(out|err)"))
                                .map(deployment::hostPath))
                .filter(path -> path.startsWith("/"))
                .findFirst();
    }

    public static boolean readable(Node node) {
        return node.deployment().log(Optional.empty()).isPresent()
                || file(node.location(), node.deployment(), node.settings()).isPresent();
    }

    /** Prints a "position" row for the log's present end. */
    public static Script position(LiveMember member) {
        return file(member.location(), member.deployment(), member.runtime().settings())
                .map(path -> Script.of("echo \"position $(stat -L -c %s {} 2>/dev/null || echo 0)\"", path))
                .orElseGet(() -> Script.of("echo \"position $(date +%s)\""));
    }

    /** Prints a "log" row with what follows a position or, given none, with the recent lines. */
    public static Script read(LiveMember member, Settings settings, Optional<String> position) {
        Script script = Script.of("printf 'log '; {");
        Optional<String> file = file(member.location(), member.deployment(), settings);
        boolean ended = position.isEmpty() && member.runtime().process().isEmpty();
        if (file.isPresent()) {
            script.add(
                    "tail -c {} {}",
                    position.map(bytes -> "+" + (Long.parseLong(bytes) + 1)).orElse("100000"),
                    file.get());
            // etcd refuses a setting before it opens that file. Earlier starts are left out, as the file has their
            // outcome.
            if (ended) {
                member.deployment()
                        .lastLines()
                        .ifPresent(lines -> script.add("echo; {")
                                .then(lines)
                                .add("} | sed -n -E '/^Start(ing|ed) /h; //!H; ${x;p;}'"));
            }
        } else {
            (ended ? member.deployment().lastLines() : member.deployment().log(position)).ifPresent(script::then);
        }
        return script.add(
                ":; } 2>/dev/null | sed -e {} -e '/\"level\":\"info\"/d' -e '/\"level\":\"debug\"/d' | head -n {} | base64 -w0; echo",
                "/" + READY + "/b",
                MAX_LINES);
    }

    /** Without the rejections of an audit's own handshakes, which a canary or a check would take for a client's. */
    public static List<String> lines(Output output) {
        return output.value("log")
                .map(Output::decode)
                .orElse("")
                .lines()
                .filter(line -> !line.contains(Handshake.NAME_IN_LOG))
                .toList();
    }

    /** The lines that explain a failure, shortened, each once. */
    public static List<String> explaining(List<String> lines) {
        Map<String, String> distinct = new LinkedHashMap<>();
        IntStream.range(0, lines.size())
                .filter(index -> TROUBLE.matcher(lines.get(index)).find() || nearFailedHook(lines, index))
                .mapToObj(lines::get)
                .filter(line -> !line.contains(Probes.MARKER_IN_LOG)
                        && !NORMAL_STOP.matcher(line).find())
                .map(MemberLog::shorten)
                .forEach(line -> distinct.putIfAbsent(line.replaceAll("\\d+", ""), line));
        return distinct.values().stream().limit(8).toList();
    }

    /** An ExecStartPre gives its reason in words of its own, which reach the journal just before or after systemd's. */
    private static boolean nearFailedHook(List<String> lines, int index) {
        return !lines.get(index).matches("(\\{|Start(ing|ed) |Stopp(ing|ed) |\\S+\\.service: ).*")
                && lines.subList(Math.max(0, index - 3), Math.min(lines.size(), index + 4)).stream()
                        .anyMatch(line -> line.contains("Control process exited"));
    }

    public static String shorten(String line) {
        String fields = JSON_FIELD
                .matcher(line)
                .results()
                .map(field -> field.group(2).replace("\\\"", "\""))
                .collect(joining(": "));
        String text = Redaction.ofHostText(fields.isEmpty() ? line.strip() : fields);
        return text.length() > 300 ? text.substring(0, 300) + "..." : text;
    }
}
