package io.etcdtls.rollout;

import io.etcdtls.cluster.Blob;
import io.etcdtls.cluster.Failure;
import io.etcdtls.deployment.ConfigProblem;
import io.etcdtls.deployment.Deployment;
import io.etcdtls.deployment.EtcdProcess;
import io.etcdtls.deployment.NotInControl;
import io.etcdtls.deployment.Settings;
import io.etcdtls.deployment.SourceText;
import io.etcdtls.deployment.StartCommand;
import io.etcdtls.host.HostFiles;
import io.etcdtls.machine.ForeignEdit;
import io.etcdtls.planner.MemberState;
import io.etcdtls.planner.OwnEdits;
import io.etcdtls.survey.DataLoss;
import io.etcdtls.survey.MemberRuntime;
import io.etcdtls.survey.NextStart;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;

/**
 * What a member would start with, were its files brought to a state of the run now.
 *
 * @param runtime its settings and certificates then
 * @param foreignEdits what would differ from the present process in more than the run's own settings
 * @param baseline a digest of each setting in its files, to compare with once there is no process to ask
 */
public record RestartPreview(MemberRuntime runtime, List<ForeignEdit> foreignEdits, Map<String, String> baseline) {
    public static final String UNSAFE = "force-new-cluster";

    /**
     * Works out the preview. Nothing here changes a host.
     *
     * @param surveyed the deployment as the survey read it
     * @param noted the baseline that the host has kept from when the member last ran
     */
    public static RestartPreview of(
            Deployment surveyed,
            Optional<EtcdProcess> process,
            FilesAtState files,
            Optional<Map<String, String>> noted) {
        Deployment next = surveyed.reread(
                files,
                process.map(EtcdProcess::command)
                        .or(surveyed::command)
                        .map(command -> withoutUnset(command, files.state())));
        Settings fromFiles = surveyed.reread(files, Optional.empty()).settings();
        Map<String, String> baseline = baseline(fromFiles);
        Map<String, String> ours = files.state().settings();
        Set<String> changed = new TreeSet<>();
        Optional<Settings> running = process.flatMap(found -> running(found, files.present(), next));
        MemberRuntime runtime = MemberRuntime.of(Optional.empty(), next, files);
        List<ForeignEdit> edits = new ArrayList<>();
        String place = next.definition().orElse(next.label());
        Optional<OwnEdits> audited = files.state().ownEdits();
        if (audited.isPresent()) {
            // This restart is there to apply edits, but only those that were audited.
            Map<String, String> then = audited.get().digests();
            Map<String, String> now = NextStart.digests(next, fromFiles, runtime);
            Stream.concat(then.keySet().stream(), now.keySet().stream())
                    .distinct()
                    .sorted()
                    .filter(key -> !Objects.equals(then.get(key), now.get(key)))
                    .forEach(key -> edits.add(new ForeignEdit(
                            key + " after the audit", next.settings().where(key, place))));
        } else if (running.isPresent()) {
            // One of the run's own settings counts too, if our drop-in hides an edit of it that an undo would expose.
            changed.addAll(
                    next.command().isEmpty()
                            ? List.of()
                            : next.settings().differences(running.get().with(ours)));
        } else {
            noted.ifPresent(before -> Stream.concat(before.keySet().stream(), baseline.keySet().stream())
                    .filter(key -> !ours.containsKey(key) && !Objects.equals(before.get(key), baseline.get(key)))
                    .forEach(changed::add));
        }
        // An unsafe setting counts even if the present process runs with it, since no restart may apply it again.
        if (next.settings().enabled(UNSAFE)) {
            changed.add(UNSAFE);
        }
        changed.forEach(key -> edits.add(new ForeignEdit(
                key,
                next.settings().where(key, "removed from " + surveyed.settings().where(key, place)))));
        next.problems().stream()
                .filter(problem ->
                        problem.kind() != ConfigProblem.Kind.IGNORED && isNew(problem, surveyed, ours.keySet()))
                .forEach(problem ->
                        edits.add(new ForeignEdit("a line that may keep etcd from starting", problem.where())));
        if (next.command().isEmpty() && surveyed.command().isPresent()) {
            edits.add(new ForeignEdit("the command that starts etcd", place));
        }
        // A new obstacle to a restart counts as an edit, such as a backup of a manifest that the kubelet may start
        // instead.
        Optional<String> obstacle = obstacle(next);
        if (obstacle.isPresent()
                && next.command().isPresent()
                && obstacle(surveyed).isEmpty()) {
            edits.add(new ForeignEdit("what starts etcd", obstacle.get()));
        }
        // The restart must not lose data, as it would if somebody has taken a volume out of the files since the survey.
        if (DataLoss.of(surveyed, runtime, List.of()).isEmpty()) {
            DataLoss.of(next, runtime, List.of())
                    .ifPresent(loss -> edits.add(new ForeignEdit("what keeps " + loss.folder(), place)));
        }
        return new RestartPreview(runtime, edits, baseline);
    }

    private static Optional<String> obstacle(Deployment deployment) {
        try {
            deployment.requireControl();
            return Optional.empty();
        } catch (NotInControl e) {
            return Optional.of(Failure.reason(e));
        }
    }

    /** A deployment may fill gaps from the process, whose variables also hold what the run put into the files. */
    private static StartCommand withoutUnset(StartCommand command, MemberState state) {
        Map<String, SourceText> variables = new HashMap<>(command.variables());
        state.settings().forEach((key, value) -> {
            if (value.isEmpty()) {
                variables.remove(Settings.variable(key));
            }
        });
        return new StartCommand(command.arguments(), variables);
    }

    /** A flag beside its variable is known by the flag, since our edit moves the variable. Old releases allow it. */
    private static boolean isNew(ConfigProblem problem, Deployment surveyed, Set<String> ours) {
        UnaryOperator<String> essence =
                message -> problem.kind() == ConfigProblem.Kind.CONFLICT ? message.split(" ", 2)[0] : message;
        return Stream.concat(
                        surveyed.problems().stream().map(ConfigProblem::message),
                        ours.stream().map(key -> "--" + key))
                .map(essence)
                .noneMatch(essence.apply(problem.message())::equals);
    }

    /** /proc does not show what a config file held, so the process can be asked only while that file is older. */
    private static Optional<Settings> running(EtcdProcess process, HostFiles present, Deployment next) {
        Settings settings = process.settings(present, next.settings());
        return Optional.of(settings)
                .filter(known -> !known.has("config-file")
                        || !process.predates(present.get(process.hostPath(known.value("config-file")))));
    }

    /** Digests, since a value may be a secret. */
    public static Map<String, String> baseline(Settings settings) {
        Map<String, String> digests = new TreeMap<>();
        settings.all().keySet().stream()
                .filter(settings::has)
                .forEach(key -> digests.put(
                        key, Blob.of(key + "=" + settings.value(key)).sha256().substring(0, 16)));
        return digests;
    }

    public static Map<String, String> baseline(Deployment surveyed) {
        return baseline(surveyed.settingsInFiles());
    }
}
