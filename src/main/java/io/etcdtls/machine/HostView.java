package io.etcdtls.machine;

import io.etcdtls.planner.FileState;
import io.etcdtls.planner.MemberState;
import io.etcdtls.planner.Step;
import io.etcdtls.survey.HostAddresses;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.IntStream;

/**
 * One member's host, as one step sees it.
 *
 * @param problem why the host could not be seen, or empty
 * @param failed the start has failed, though it may be tried again
 * @param startedWith the token of the files that the process started with, if they have been changed since
 * @param foreignEdits what else a restart would change; looked for only when one is ahead, or our drop-in is to go
 * @param unseen the step's certificate files in whose place the process finds other content
 */
public record HostView(
        String problem,
        Map<String, FileState> files,
        boolean running,
        boolean failed,
        Map<String, String> settings,
        Optional<String> startedWith,
        List<ForeignEdit> foreignEdits,
        List<String> unseen,
        HostAddresses addresses) {
    /** For a process that sees the host's files. */
    public HostView(
            String problem,
            Map<String, FileState> files,
            boolean running,
            boolean failed,
            Map<String, String> settings,
            Optional<String> startedWith,
            List<ForeignEdit> foreignEdits) {
        this(problem, files, running, failed, settings, startedWith, foreignEdits, List.of(), HostAddresses.UNKNOWN);
    }

    public static HostView unseen(String problem) {
        return new HostView(problem, Map.of(), false, false, Map.of(), Optional.empty(), List.of());
    }

    public HostView with(List<ForeignEdit> edits) {
        return new HostView(problem, files, running, failed, settings, startedWith, edits, unseen, addresses);
    }

    /** Whether the files on disk are this state's. That says nothing of the process. */
    public boolean holds(MemberState state) {
        return state.files().stream().allMatch(file -> file.metBy(seen(file)));
    }

    /**
     * Whether the process started from this state. Its settings alone cannot tell, because a CA file changes under the
     * same path. Its files alone cannot, because another layer may override ours.
     */
    public boolean runs(MemberState state) {
        // With no note, the process started with the files that are there now.
        return running
                && startedWith.map(token -> token.equals(state.token())).orElseGet(() -> holds(state))
                && state.settings().entrySet().stream()
                        .allMatch(entry -> entry.getValue().equals(settings.getOrDefault(entry.getKey(), "")));
    }

    /** Files that are on neither side of the step, so somebody else wrote them. */
    public List<String> edited(Step step) {
        return IntStream.range(0, step.before().files().size())
                .mapToObj(i -> List.of(
                        step.before().files().get(i), step.after().files().get(i)))
                .filter(sides -> sides.stream().noneMatch(side -> side.metBy(seen(side))))
                .map(sides -> sides.get(0).path())
                .toList();
    }

    /** Whether the files are on one side of the step, and the process still dates from the other. */
    public boolean awaitsRestart(Step step) {
        return running
                && startedWith
                        .filter(token -> (token.equals(step.before().token()) && holds(step.after()))
                                || (token.equals(step.after().token()) && holds(step.before())))
                        .isPresent();
    }

    /** An apply that was cut short may have made its folders and nothing else. */
    public boolean hasFolderBeyond(MemberState state) {
        return state.files().stream()
                .anyMatch(
                        file -> file.content().isEmpty() && seen(file).content().equals(FileState.FOLDER));
    }

    /** Whether any file or folder that the step writes or removes is as the step leaves it. */
    public boolean showsTraceOf(Step step) {
        return problem.isEmpty()
                && step.after().files().stream()
                        .anyMatch(file -> !step.before().files().contains(file) && file.metBy(seen(file)));
    }

    private FileState seen(FileState file) {
        return files.getOrDefault(file.path(), new FileState(file.path(), "", "", ""));
    }
}
