package io.etcdtls.deployment;

import io.etcdtls.cluster.HostFile;
import io.etcdtls.host.HostFiles;
import io.etcdtls.host.Output;
import io.etcdtls.host.Script;
import java.time.Instant;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;

/**
 * A running etcd, as /proc shows it.
 *
 * @param owner numeric "uid:gid"
 * @param unit the systemd service that it runs under, or empty
 * @param ownRoot whether it has a file system of its own, as in a container
 * @param containerId the 64 hex digits that its engine knows its container by, or empty
 * @param ownNetwork whether it has a network namespace of its own, so that its addresses are not the host's
 */
public record EtcdProcess(
        int pid,
        long startTicks,
        Instant started,
        String owner,
        String unit,
        boolean ownRoot,
        String workingFolder,
        StartCommand command,
        String containerId,
        boolean ownNetwork) {
    private static final String CONFIG_COPIES = "/run/etcdtls";
    // Docker, Podman, containerd and CRI-O all put the id in the name of the container's control group.
    private static final Pattern CONTAINER_ID = Pattern.compile("(?<![0-9a-f])[0-9a-f]{64}(?![0-9a-f])");

    /** A process on the host's network, in no container that is known. */
    public EtcdProcess(
            int pid,
            long startTicks,
            Instant started,
            String owner,
            String unit,
            boolean ownRoot,
            String workingFolder,
            StartCommand command) {
        this(pid, startTicks, started, owner, unit, ownRoot, workingFolder, command, "", false);
    }

    /** Lists the process that a pid file names or, given none, every etcd on the host. */
    public static Script list(String pidFile) {
        return Script.resource(EtcdProcess.class, "processes.sh", pidFile);
    }

    public static List<EtcdProcess> parse(Output output) {
        double now = output.value("now")
                .map(time -> Double.parseDouble(time.replace(".N", "").replace(".%N", "")))
                .orElse(0.0);
        double uptime = output.value("uptime").map(Double::parseDouble).orElse(0.0);
        Instant boot = Instant.ofEpochMilli(Math.round((now - uptime) * 1000));
        return output.rows("process").stream()
                .filter(row -> row.size() == 10)
                .map(row -> parse(row, boot))
                .filter(process -> process.command().isEtcd())
                .toList();
    }

    private static EtcdProcess parse(List<String> row, Instant boot) {
        SourceText origin = new SourceText("", "process " + row.get(0));
        List<SourceText> arguments =
                origin.each(List.of(Output.decode(row.get(6)).split("\0")));
        List<SourceText> variables =
                origin.each(List.of(Output.decode(row.get(7)).split("\0")));
        String unit = Arrays.stream(row.get(4).split("/"))
                .filter(part -> part.endsWith(".service") && !part.startsWith("user@"))
                .reduce((outer, inner) -> inner)
                .orElse("");
        String containerId = containerId(Output.decode(row.get(9)));
        long ticks = Long.parseLong(row.get(1));
        return new EtcdProcess(
                Integer.parseInt(row.get(0)),
                ticks,
                // The kernel reports start times in hundredths of a second since boot.
                boot.plusMillis(ticks * 10),
                row.get(2),
                unit,
                // Without root, only its control group tells that it is in a container.
                row.get(3).equals("own") || (row.get(3).equals("hidden") && !containerId.isEmpty()),
                Output.decode(row.get(5)).strip(),
                new StartCommand(arguments, StartCommand.assignments(variables)),
                containerId,
                row.get(8).equals("own"));
    }

    /** The innermost, where one engine runs inside another's container. */
    private static String containerId(String controlGroups) {
        return CONTAINER_ID
                .matcher(controlGroups)
                .results()
                .map(MatchResult::group)
                .reduce((outer, inner) -> inner)
                .orElse("");
    }

    /** Tells this process from a later one with the same pid. */
    public String identity() {
        return pid + "-" + startTicks;
    }

    /** The settings that it runs with, each placed in the file that agrees with it. */
    public Settings settings(HostFiles files, Settings inFiles) {
        Map<String, Setting> placed =
                new HashMap<>(SettingsReader.read(command, path -> asLoaded(files, path), problem -> {})
                        .all());
        placed.replaceAll((key, setting) ->
                setting.value().equals(inFiles.value(key)) ? inFiles.all().getOrDefault(key, setting) : setting);
        return new Settings(placed);
    }

    /** Whether a file was written after it started. The kernel gives that time only to a hundredth of a second, hence the margin. */
    public boolean predates(HostFile file) {
        return file.modified().isAfter(started.plusMillis(100));
    }

    /** /proc does not show what a config file held, so a run keeps a copy here. Like the process, it ends with a reboot. */
    public String configCopy() {
        return CONFIG_COPIES + "/config-" + identity();
    }

    private HostFile asLoaded(HostFiles files, String path) {
        HostFile present = files.get(hostPath(path));
        return predates(present) && files.get(configCopy()).isFile() ? files.get(configCopy()) : present;
    }

    /** Copies its config file, unless that has changed already. No run depends on the copy, so this cannot fail. */
    public Script keepConfig(Settings settings, HostFiles files) {
        String path = hostPath(settings.value("config-file"));
        return settings.has("config-file") && !predates(files.get(path))
                ? Script.resource(
                        EtcdProcess.class,
                        "keep-config.sh",
                        path,
                        files.get(path).content().sha256(),
                        configCopy())
                : Script.of(":");
    }

    /** Where the host finds a path that this process names. */
    public String hostPath(String path) {
        String absolute = HostFile.resolve(workingFolder.isEmpty() ? "/" : workingFolder, path);
        return ownRoot ? "/proc/" + pid + "/root" + absolute : absolute;
    }
}
