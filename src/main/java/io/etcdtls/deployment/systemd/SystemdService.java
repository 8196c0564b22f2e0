package io.etcdtls.deployment.systemd;

import io.etcdtls.cluster.Blob;
import io.etcdtls.cluster.Stop;
import io.etcdtls.deployment.Activation;
import io.etcdtls.deployment.CommandText;
import io.etcdtls.deployment.Configuration;
import io.etcdtls.deployment.Deployment;
import io.etcdtls.deployment.EtcdProcess;
import io.etcdtls.deployment.NotInControl;
import io.etcdtls.deployment.SettingsChange;
import io.etcdtls.deployment.SourceText;
import io.etcdtls.deployment.StartedBy;
import io.etcdtls.host.RemoteFiles;
import io.etcdtls.host.Script;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;

/** A member that a systemd service starts. It is changed through a drop-in of our own. */
public record SystemdService(
        String unit,
        String user,
        List<String> groups,
        String dropIn,
        List<String> starts,
        Sandbox sandbox,
        Map<String, SourceText> logDiversions,
        Optional<SourceText> ownStop,
        Configuration configuration)
        implements Deployment {
    // Long enough to wake the moment that a normal restart is done. A slower one is left to the gate.
    private static final int RESTART_WAIT_SECONDS = 3;

    @Override
    public StartedBy startedBy() {
        return StartedBy.service(unit);
    }

    @Override
    public Optional<String> definition() {
        return Optional.of(unit);
    }

    @Override
    public Optional<String> binary() {
        // In a sandbox the path names another file than it does on the host.
        return inContainer()
                ? Optional.empty()
                : command().map(call -> call.arguments().get(0).text());
    }

    @Override
    public String hostPath(String path) {
        return sandbox.credentials().getOrDefault(path, Deployment.super.hostPath(path));
    }

    @Override
    public boolean copiedAtStart(String path) {
        return path.startsWith(Sandbox.credentialsFolder(unit) + "/") || Deployment.super.copiedAtStart(path);
    }

    @Override
    public Optional<SourceText> hides(String path) {
        return sandbox.hides(path);
    }

    @Override
    public Optional<String> discards(String path) {
        return sandbox.discards(path).map(SystemdService::emptiedBy);
    }

    /** As {@link #discards}, for a path of the host's that is opened from outside the unit's sandbox. */
    public Optional<String> removes(String path) {
        return sandbox.removes(path).map(SystemdService::emptiedBy);
    }

    private static String emptiedBy(SourceText directive) {
        return directive.text() + " at " + directive.where() + " empties it";
    }

    @Override
    public Optional<SourceText> divertsLog(String output) {
        return Optional.ofNullable(logDiversions.get(output));
    }

    @Override
    public void requireControl() throws NotInControl {
        if (configuration.container().isPresent()) {
            throw configuration.container().get().refusal();
        }
        if (command().isEmpty()) {
            throw new NotInControl("ExecStart of " + unit + " cannot be followed to etcd");
        }
    }

    /** Variables alone leave ExecStart to the operator, so they are tried first. */
    @Override
    public List<Map<String, Blob>> edits(SettingsChange change) {
        return Stream.of(Set.<String>of(), change.settings().keySet())
                .map(stripped -> DropIn.write(
                        configuration.files()::get,
                        unit,
                        change.folder(),
                        change.settings(),
                        text -> CommandText.UNIT.withoutFlags(text, stripped),
                        UnaryOperator.identity()))
                .toList();
    }

    /** Our drop-in, with these settings taken out of ExecStart and its variables, and then ExecStart edited. */
    public Map<String, Blob> editStart(SettingsChange change, UnaryOperator<String> edit) {
        return DropIn.write(
                configuration.files()::get,
                unit,
                change.folder(),
                Map.of(),
                text -> CommandText.UNIT.withoutSettings(text, change.settings().keySet()),
                edit);
    }

    @Override
    public List<String> editedFiles(String folder) {
        return List.of(DropIn.environmentFile(folder), dropIn);
    }

    @Override
    public Optional<String> obstacleToKill() {
        // In a container the signal would reach only the engine's client.
        return inContainer() || command().isEmpty()
                ? Deployment.super.obstacleToKill()
                : ownStop.map(directive -> "the unit sets " + directive.text().split("=", 2)[0] + "=");
    }

    @Override
    public Script activate(Activation activation) {
        return activate(activation, false);
    }

    /** With {@code reload}, systemd reads its files again even if no drop-in has changed. */
    public Script activate(Activation activation, boolean reload) {
        Script script = Script.of(":");
        if (activation.restart()) {
            // A few quick restarts would hit the start limit.
            script.add("timeout 10 systemctl reset-failed -- {} >/dev/null 2>&1 &", unit);
        }
        boolean kill = activation.restart() && activation.stop() == Stop.KILL;
        if (kill) {
            script.then(Script.resource(SystemdService.class, "kill-next.sh", unit))
                    .add("[ $? = 0 ] || exit 1");
        } else if (reload
                // A restart that writes nothing applies the operator's own edits, which systemd may not have read.
                || (activation.restart() && activation.changed().isEmpty())
                || activation.changed().stream().anyMatch(path -> path.contains(".service.d/"))) {
            script.add("timeout 60 systemctl daemon-reload || exit 1");
        }
        if (activation.restart()) {
            // Without quorum the unit stays "activating", hence the timeout.
            script.add("wait");
            if (activation.stop() == Stop.AUTO && ownStop.isEmpty()) {
                activation
                        .process()
                        .filter(process -> !process.ownRoot())
                        .ifPresent(process -> endOnceDrained(script, process));
            }
            script.then(Script.resource(
                    SystemdService.class,
                    "restart.sh",
                    unit,
                    RESTART_WAIT_SECONDS,
                    activation.quorum() ? List.of() : List.of("--no-block")));
        }
        if (kill) {
            // Later stops are the operator's, and graceful again.
            script.add("restarted=$?; timeout 60 systemctl daemon-reload && exit $restarted");
        }
        return script;
    }

    /**
     * systemd takes SIGHUP for a clean end only of the main process. A wrapper would pass it on as exit status 129,
     * which fails the unit and fires OnFailure=.
     */
    private void endOnceDrained(Script script, EtcdProcess process) {
        script.add(
                        "if [ \"$(timeout 10 systemctl show -p MainPID -- {})\" = {} ]; then",
                        unit,
                        "MainPID=" + process.pid())
                .then(Script.resource(SystemdService.class, "end-drained.sh", process.pid()))
                .add("fi");
    }

    @Override
    public boolean started(EtcdProcess process, Predicate<EtcdProcess> byName) {
        return process.unit().equals(unit);
    }

    @Override
    public boolean startFailed(RemoteFiles.Shell host) throws IOException {
        return host.run(Script.of("systemctl show -p SubState -- {}", unit))
                .out()
                .matches("(?s).*=(failed|auto-restart).*");
    }

    @Override
    public Optional<Script> log(Optional<String> since) {
        String journal = "journalctl -q --no-pager -a -o cat -u {} --since={}";
        // Before systemd 254, -n beside --since gives the oldest lines.
        return Optional.of(since.map(seconds -> Script.of(journal, unit, "@" + seconds))
                .orElseGet(() -> Script.of(journal + " | tail -n 300", unit, "-15min")));
    }

    @Override
    public Optional<Script> lastLines() {
        Script script = Script.of("journalctl -q --no-pager -a -o cat -u {} -n 600", unit);
        divertsLog("stderr")
                .map(line -> line.text().split(":", 2))
                .filter(parts -> parts.length == 2 && parts[0].matches(".*=(append|file|truncate)"))
                .ifPresent(parts -> script.add("tail -c 100000 -- {}", parts[1]));
        return Optional.of(script);
    }

    @Override
    public Script dependents() {
        return Script.resource(SystemdService.class, "dependents.sh", unit);
    }
}
