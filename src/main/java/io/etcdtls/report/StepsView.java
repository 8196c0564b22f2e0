package io.etcdtls.report;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import com.github.difflib.DiffUtils;
import com.github.difflib.UnifiedDiffUtils;
import io.etcdtls.cluster.Blob;
import io.etcdtls.cluster.Redaction;
import io.etcdtls.cluster.Url;
import io.etcdtls.pki.PemFile;
import io.etcdtls.pki.RevocationList;
import io.etcdtls.planner.FileState;
import io.etcdtls.planner.Schedule;
import io.etcdtls.planner.Step;
import io.etcdtls.report.JsonEvent.StepItem;
import io.etcdtls.report.JsonEvent.StepsEvent;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** A schedule's steps and their diffs. No key, and no value that looks like a password, is ever shown. */
public final class StepsView {
    private StepsView() {}

    /** Every step with its diff. */
    public static void show(Screen screen, Schedule schedule) {
        for (int index = 0; index < schedule.steps().size(); index++) {
            Step step = schedule.steps().get(index);
            screen.line(Screen.tone(
                    Screen.Tone.STRONG,
                    "Step " + (index + 1) + "/" + schedule.steps().size() + "  " + step.member() + "  "
                            + step.title()));
            screen.paragraph("  ", actions(step));
            diff(screen, step, schedule.contents());
            screen.blank();
        }
    }

    static String actions(Step step) {
        long files = changed(step).count();
        long removed = changed(step)
                .filter(i -> !step.after().files().get(i).holdsFile())
                .count();
        boolean gated = step.guard() == Step.Guard.FULL;
        return Stream.of(
                        gated
                                        && (files > 0
                                                || step.restart()
                                                || step.apiServer().isPresent())
                                ? "gate"
                                : "",
                        step.handOver() && step.guard() != Step.Guard.NONE ? "hand over if leader" : "",
                        step.movesUrls()
                                ? "member update " + Url.join(step.after().peerUrls())
                                : "",
                        files > removed ? "write " + Words.count(files - removed, "file") : "",
                        removed > 0 ? "remove " + Words.count(removed, "file") : "",
                        step.guard() == Step.Guard.NONE && step.restart() ? "copy the data aside" : "",
                        step.restart() ? "restart" : "",
                        step.apiServer().isPresent() ? "restart kube-apiserver if it is older than its CA file" : "",
                        gated ? "gate" : "",
                        step.canary() == Step.Canary.NONE ? "" : "canary")
                .filter(action -> !action.isEmpty())
                .collect(joining(", "));
    }

    static void diff(Screen screen, Step step, Map<String, Blob> contents) {
        for (String line : diff(step, contents)) {
            Screen.Tone tone = line.matches("(---|\\+\\+\\+) .*")
                    ? Screen.Tone.STRONG
                    : line.startsWith("+")
                            ? Screen.Tone.GOOD
                            : line.startsWith("-")
                                    ? Screen.Tone.BAD
                                    : line.startsWith("@@") ? Screen.Tone.NOTE : Screen.Tone.PLAIN;
            screen.line(Screen.tone(tone, line));
        }
    }

    static List<String> diff(Step step, Map<String, Blob> contents) {
        return changed(step)
                .mapToObj(i -> {
                    FileState before = step.before().files().get(i);
                    FileState after = step.after().files().get(i);
                    List<String> old = lines(before, contents, "");
                    List<String> now = lines(after, contents, before.holdsFile() ? "new " : "");
                    // The library would take the name /dev/null for a missing one only if given null.
                    return UnifiedDiffUtils.generateUnifiedDiff(
                            before.holdsFile() ? step.member() + ":" + before.path() : null,
                            after.holdsFile() ? step.member() + ":" + after.path() : null,
                            old,
                            DiffUtils.diff(old, now),
                            2);
                })
                .flatMap(List::stream)
                .toList();
    }

    private static IntStream changed(Step step) {
        return IntStream.range(0, step.after().files().size())
                .filter(i -> (step.after().files().get(i).holdsFile()
                                || step.before().files().get(i).holdsFile())
                        && !step.after()
                                .files()
                                .get(i)
                                .content()
                                .equals(step.before().files().get(i).content()));
    }

    private static List<String> lines(FileState file, Map<String, Blob> contents, String adjective) {
        String text =
                file.holdsFile() ? requireNonNull(contents.get(file.content())).text() : "";
        // A revocation list in DER begins with this byte, and is no text.
        Optional<RevocationList> list = text.startsWith("0")
                ? RevocationList.parse(requireNonNull(contents.get(file.content())))
                : Optional.empty();
        if (list.isPresent()) {
            return list.get().serials().stream()
                    .sorted()
                    .map(serial -> "(revoked: serial number " + serial.toString(16) + ")")
                    .toList();
        }
        if (!text.contains("-----BEGIN")) {
            return Redaction.ofHostText(text).lines().toList();
        }
        Stream<String> certificates = PemFile.of(file.path(), text).certificates().stream()
                .map(certificate -> "(certificate " + certificate.fingerprint().substring(0, 8) + ": "
                        + certificate.subject() + "; " + certificate.describeNames() + "; until "
                        + Words.date(certificate.notAfter()) + ")");
        return Stream.concat(
                        certificates,
                        text.contains("PRIVATE KEY")
                                ? Stream.of("(" + adjective + "private key, mode " + file.mode() + ", not shown)")
                                : Stream.empty())
                .toList();
    }

    static StepsEvent event(Schedule schedule, boolean diffs) {
        return new StepsEvent(schedule.steps().stream()
                .map(step -> new StepItem(
                        step.member(),
                        step.title(),
                        step.restart(),
                        Url.join(step.after().peerUrls()),
                        diffs ? String.join("\n", diff(step, schedule.contents())) : null))
                .toList());
    }
}
