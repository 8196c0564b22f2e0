package io.etcdtls.simulation;

import io.etcdtls.audit.Audit;
import io.etcdtls.audit.Finding;
import io.etcdtls.cluster.Blob;
import io.etcdtls.cluster.Failure;
import io.etcdtls.cluster.Side;
import io.etcdtls.cluster.Url;
import io.etcdtls.lifecycle.Reporter;
import io.etcdtls.lifecycle.RunSummary;
import io.etcdtls.machine.Ending;
import io.etcdtls.machine.Event;
import io.etcdtls.machine.Run;
import io.etcdtls.machine.RunKind;
import io.etcdtls.planfile.Plan;
import io.etcdtls.planner.FileState;
import io.etcdtls.planner.MemberState;
import io.etcdtls.planner.Step;
import io.etcdtls.rollout.Operator;
import io.etcdtls.rollout.RestartPreview;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Collectors;

/** Holds the tool to its promises, by what the model shows and not by what the tool says. It also keeps the story. */
final class Judge implements Reporter {
    /** A run that is not undone, and the cluster as it found it. */
    private record Standing(
            String id, Map<String, Disks.Disk> disks, Map<String, List<Url>> urls, Folder folder, Command command) {}

    final Set<Promise> broken = EnumSet.noneOf(Promise.class);
    final List<Object> story = new ArrayList<>();
    /** How often the tool has changed a file or a URL, or restarted a member. */
    int effects;
    /** A call that was sent before something else happened cannot be blamed for landing after it. */
    boolean landing;

    final Doorkeeper doorkeeper;

    private final Trial trial;
    private final ModelCluster cluster;
    private final List<Standing> runs = new ArrayList<>();
    private Optional<Standing> undone = Optional.empty();
    private boolean disturbed;
    private int effectsBefore;

    /** Each member's own file, as the last look before a command found it. */
    final Map<String, String> editsFound = new HashMap<>();

    /** How many runs the operator has built on by hand, so that nothing has to undo them. */
    private int finalRuns;

    /** What the operator has asked for. For a resume that is the command of its run, once that is known. */
    private Command asked = Command.RESUME;

    private Command resumes = Command.RESUME;
    /** The plan's folder as the command found it. A rotation with no step to take names another without a run. */
    private Folder folderAsked = Folder.FIRST;

    Judge(Trial trial) {
        this.trial = trial;
        this.cluster = trial.cluster;
        this.doorkeeper = new Doorkeeper(trial);
    }

    Judge(Trial trial, Judge earlier) {
        this.folderAsked = trial.workspace.folder;
        this.trial = trial;
        this.cluster = trial.cluster;
        this.doorkeeper = new Doorkeeper(trial, earlier.doorkeeper);
        runs.addAll(earlier.runs);
        finalRuns = earlier.finalRuns;
    }

    void commandBegins(Command command) {
        editsFound.clear();
        effectsBefore = effects;
        folderAsked = trial.workspace.folder;
        asked = command;
        resumes = newest().map(Standing::command).orElse(command);
        Set<ClientKind> waived = trial.waivesClients ? ClientKind.ALL : Set.of();
        doorkeeper.commandBegins(command.word(trial).plus(new Doorkeeper.Word(Set.of(), Set.of(), waived)));
    }

    void commandSucceeds() {
        require(Success.shows(trial, asked), Promise.SUCCESS_IS_WHAT_THE_CLUSTER_SHOWS);
    }

    /** A rollback asks for whoever could get in before the newest run. */
    Doorkeeper.Word admittedBefore() {
        return newest().stream()
                .flatMap(run -> cluster.members().stream()
                        .map(member -> run.disks().get(member.name))
                        .filter(Objects::nonNull))
                .map(disk -> new Doorkeeper.Word(
                        ClientKind.admitted(disk, Side.CLIENT), ClientKind.admitted(disk, Side.PEER), Set.of()))
                .reduce(Doorkeeper.Word.NONE, Doorkeeper.Word::plus);
    }

    void writes(ModelMember member, FileState file) {
        require(
                !file.path().startsWith(ModelMember.DATA + "/")
                        || member.disk.digest(file.path()).equals(file.content())
                        || (ModelMember.SELF_MADE.contains(file.path()) && member.data.containsKey(file.path())),
                Promise.DATA_FOLDER_IS_LEFT_AS_IT_WAS);
    }

    void tell(Object line) {
        story.add(line);
    }

    void require(boolean holds, Promise promise) {
        if (!holds && broken.add(promise)) {
            story.add("BROKEN " + promise);
        }
    }

    /** Somebody else has changed the cluster. */
    void disturbed() {
        disturbed = true;
    }

    /** One or two voters cannot spare one, with the operator's consent. A rescue that found no quorum owes none. */
    void guard(Step step, Runnable change) {
        effects++;
        boolean bound = step.guard() != Step.Guard.NONE
                && !(cluster.voters() < 3 && trial.allowsDowntime)
                && !(landing && disturbed);
        boolean quorum = bound && cluster.takesWrites();
        boolean fresh = bound && cluster.hasQuorumOnNewConnections();
        doorkeeper.watch(cluster.named(step.member()), change);
        cluster.settle();
        require(!quorum || cluster.takesWrites(), Promise.NO_STEP_COSTS_QUORUM);
        require(!fresh || cluster.hasQuorumOnNewConnections(), Promise.QUORUM_WOULD_STAND_ON_NEW_CONNECTIONS);
    }

    /** A host that the command did not reach at all is the quorum's concern, and not this promise's. */
    void aboutToRestart(ModelMember member, List<ModelMember> reached) {
        require(
                !cluster.serves(member) || reached.stream().allMatch(other -> !other.listed || other.up(cluster.now)),
                Promise.NO_RESTART_WHILE_ANOTHER_MEMBER_IS_DOWN);
    }

    void restart(Step step, ModelMember member) {
        String settings = member.disk.digest(ModelMember.DEFAULTS);
        // A restart is there to apply edits, but only those that its run found, and never this one.
        boolean audited = step.after().ownEdits().isPresent()
                && !member.disk.settings.enabled(RestartPreview.UNSAFE)
                && settings.equals(editsFound.get(member.name));
        member.processId += step.after().ownEdits().isPresent() ? 1 : 0;
        // A member that a rescue or a move finds stopped has no process to compare its files with.
        boolean asFound = (step.guard() != Step.Guard.FULL || member.renumbered)
                && !member.running
                && !member.disk.settings.enabled(RestartPreview.UNSAFE)
                && member.baselines.values().stream()
                        .anyMatch(found -> found.digest(ModelMember.DEFAULTS).equals(settings));
        require(
                landing || asFound || audited || settings.equals(member.boot.digest(ModelMember.DEFAULTS)),
                Promise.NO_RESTART_APPLIES_A_SETTING_THAT_IS_NOT_OURS);
        if (landing && !audited) {
            trial.operator.undoEdit(member);
        }
        guard(step, () -> cluster.restart(member));
        member.failedOnItsOwnFiles =
                member.startFailed && step.after().ownEdits().isPresent();
    }

    void begun(Run run, List<Event> history) {
        if (run.kind() == RunKind.RESTART) {
            resumes = Command.RESTART;
        }
        story.add("begin " + run.label() + " " + run.id() + " "
                + run.steps().stream()
                        .map(step -> step.member() + " " + step.title())
                        .toList());
        story.addAll(history);
        if (history.isEmpty()) {
            // A revert may first have undone another run, and with it that run's change of folder.
            folderAsked = trial.workspace.folder;
            doorkeeper.runOpens(run);
        }
        if (runs.stream().noneMatch(known -> known.id().equals(run.id())) && history.isEmpty() && run.reversible()) {
            runs.add(new Standing(
                    run.id(),
                    cluster.hosts.stream().collect(Collectors.toMap(member -> member.name, member -> member.disk)),
                    cluster.hosts.stream()
                            .collect(Collectors.toMap(member -> member.name, member -> member.registered)),
                    trial.workspace.folder,
                    asked == Command.RESUME ? resumes : asked));
        }
    }

    void journalled(Run run, Event event) {
        story.add(event);
        if (event.type() == Event.Type.ROLLING_BACK) {
            doorkeeper.runOpens(run);
        }
        if (event.type() == Event.Type.ENDED
                && (event.detail().equals(Ending.FINISHED.name())
                        || event.detail().equals(Ending.ROLLED_BACK.name()))) {
            doorkeeper.runCloses(run);
        }
        if (event.type() == Event.Type.ENDED && event.detail().equals(Ending.ROLLED_BACK.name())) {
            runs.stream()
                    .filter(known -> known.id().equals(run.id()))
                    .findFirst()
                    .ifPresent(known -> {
                        runs.remove(known);

                        undone = Optional.of(known);
                    });
        }
    }

    /** A run that no remaining host has heard of goes with the journal. It has changed nothing. */
    void forgetUnrecordedRuns() {
        boolean forgot = runs.removeIf(run -> trial.workspace.read().stream()
                        .noneMatch(known -> known.run().id().equals(run.id()))
                && cluster.members().stream()
                        .noneMatch(member -> member.answersSsh(cluster.now) && member.records.containsKey(run.id())));
        // The operator's word is then for the run before it.
        if (forgot && asked == Command.ROLLBACK) {
            commandBegins(asked);
        }
    }

    /** All that a copy of this judge goes by, with each run's id replaced. */
    List<Object> state(Function<String, Object> ids) {
        return List.of(
                runs.stream()
                        .map(run -> List.of(ids.apply(run.id()), run.disks(), run.urls(), run.folder(), run.command()))
                        .toList(),
                finalRuns,
                doorkeeper.state());
    }

    int standingRuns() {
        return runs.size() - finalRuns;
    }

    void earlierRunsAreFinal() {
        finalRuns = runs.size();
    }

    private Optional<Standing> newest() {
        return runs.isEmpty() ? Optional.empty() : Optional.of(runs.get(runs.size() - 1));
    }

    /** The certificates that the newest run found. A host that missed the end of a rollback may bring it up again. */
    Folder folderBefore() {
        return newest().map(Standing::folder).orElse(trial.workspace.folder);
    }

    @Override
    public Operator started(Run run, Map<String, Blob> contents) {
        undone = Optional.empty();
        int place = runs.stream().map(Standing::id).toList().indexOf(run.id());
        require(place < 0 || place == runs.size() - 1, Promise.ROLLBACK_UNDOES_THE_NEWEST_RUN);
        return new Operator() {};
    }

    /** Whatever could still land has landed before the cluster is compared. */
    @Override
    public void ended(Plan plan, RunSummary summary) {
        story.add(summary.result().reason());
        if (!summary.result().progress().closed() || summary.run().kind() == RunKind.RESCUE) {
            return;
        }
        trial.pass(5000);
        trial.pass(5000);
        Map<String, Step> last = new HashMap<>();
        summary.run().steps().forEach(step -> last.put(step.member(), step));
        last.values().removeIf(step -> !cluster.named(step.member()).listed && !cluster.named(step.member()).awaited);
        require(
                last.keySet().stream().map(cluster::named).allMatch(member -> member.disk.data.equals(member.data)),
                Promise.DATA_FOLDER_IS_LEFT_AS_IT_WAS);
        if (summary.finished()) {
            doorkeeper.runFinishes();
            if (asked == Command.RESUME) {
                asked = resumes;
            }
            require(
                    last.values().stream().allMatch(step -> has(cluster.named(step.member()), step.after()))
                            && linked(),
                    Promise.FINISHED_MEANS_THE_PLANNED_STATE);
        } else {
            undone.ifPresent(before -> require(
                    last.keySet().stream().map(cluster::named).allMatch(member -> asBefore(member, before))
                            && trial.workspace.folder
                                    == (summary.start().certificates().changes() ? before.folder() : folderAsked)
                            && linked(),
                    Promise.ROLLED_BACK_MEANS_THE_ORIGINAL_STATE));
        }
    }

    /** A member whose links were whole must not be left with broken ones. */
    private boolean linked() {
        return cluster.cannotDialTls >= 0
                || cluster.hosts.stream().anyMatch(member -> member.renumbered && !member.canListen())
                || disturbed
                // A member that joined half way may fit neither end. An undo with no step left cannot refuse for it,
                // nor can
                // the one that the canary starts.
                || ((effects == effectsBefore || trial.canarySang)
                        && cluster.hosts.stream().anyMatch(member -> member.joined || member.failedOnItsOwnFiles))
                || cluster.day > 0
                || cluster.everyLinkWorks();
    }

    private static boolean has(ModelMember member, MemberState state) {
        return (member.awaited || member.registered.equals(state.peerUrls()))
                && state.files().stream()
                        .allMatch(file -> member.disk.digest(file.path()).equals(file.content()))
                && state.settings().entrySet().stream()
                        .allMatch(setting -> (member.awaited ? member.disk : member.boot)
                                .settings
                                .value(setting.getKey())
                                .equals(setting.getValue()))
                && member.hasReadItsCas();
    }

    private boolean asBefore(ModelMember member, Standing before) {
        Disks.Disk disk =
                before.disks().get(member.name).with(ModelMember.DEFAULTS, member.boot.digest(ModelMember.DEFAULTS));
        Disks.Disk now = member.disk.with(ModelMember.DEFAULTS, member.boot.digest(ModelMember.DEFAULTS));
        // An undo does not stop for an empty folder, so a script that lies about its work can leave one.
        return (now.equals(disk) || (member.hasLied && now.withoutFolders().equals(disk.withoutFolders())))
                && member.registered.equals(before.urls().get(member.name))
                && member.boot.settings.differences(disk.settings).isEmpty()
                && member.hasReadItsCas();
    }

    @Override
    public void refused(Audit audit) {
        story.add(audit);
        trial.refusal = audit;
    }

    @Override
    public void failed(Failure failure) {
        story.add(failure.getMessage());
    }

    String story() {
        return story.stream().map(Judge::line).collect(Collectors.joining("\n"));
    }

    private static String line(Object item) {
        if (item instanceof Audit audit) {
            return audit.findings().stream()
                    .filter(Finding::error)
                    .limit(3)
                    .map(finding -> "    " + finding.id() + " " + finding.member() + " " + finding.message())
                    .collect(Collectors.joining("\n"));
        }
        return item instanceof Event event
                ? "    " + event.type() + " " + event.step() + " " + event.action() + " " + event.detail()
                : "  " + item;
    }
}
