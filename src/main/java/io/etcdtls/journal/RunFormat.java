package io.etcdtls.journal;

import com.fasterxml.jackson.annotation.JsonFormat;
import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.annotation.JsonSetter;
import com.fasterxml.jackson.annotation.Nulls;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.etcdtls.cluster.Failure;
import io.etcdtls.cluster.Goal;
import io.etcdtls.cluster.Json;
import io.etcdtls.cluster.Member;
import io.etcdtls.cluster.Membership;
import io.etcdtls.cluster.Side;
import io.etcdtls.cluster.Url;
import io.etcdtls.machine.Event;
import io.etcdtls.machine.Run;
import io.etcdtls.machine.RunKind;
import io.etcdtls.planner.FileState;
import io.etcdtls.planner.MemberState;
import io.etcdtls.planner.OwnEdits;
import io.etcdtls.planner.Step;
import java.io.IOException;
import java.time.Instant;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * A run as JSON lines, in the journal and on the hosts. The records here are a stored format: their names must not
 * follow a change in the classes that they stand for.
 */
public final class RunFormat {
    static final int VERSION = 2;
    /** The version of a start line that an earlier release would carry on wrongly, so that it refuses the run instead. */
    private static final int CAUTIOUS = 3;
    /** The version of a restart's start line, whose fields an earlier release would take for damage. */
    static final int NEWEST = 4;

    static final String BEGUN = "BEGUN";
    static final String STARTED_WITH = "STARTED_WITH";
    static final String BASELINE = "BASELINE";

    /** @param goal null for a run of format 1 that was copied from the hosts into a new journal */
    record StartLine(
            int version,
            String run,
            String type,
            String command,
            @JsonSetter(nulls = Nulls.SET) @Nullable StoredGoal goal,
            StoredCertificates certificates,
            Definition definition) {}

    record EventLine(int version, String run, Event.Type type, String at, int step, String action, String detail) {
        Event event() {
            return new Event(type, step, action, detail);
        }
    }

    /** On a host only: which files a process started with, noted before they are replaced under it. */
    record ProcessLine(int version, String type, String process, String files) {}

    /** On a host only: a digest of each setting that its member was last known to run with. */
    record BaselineLine(int version, String type, Map<String, String> settings) {}

    record StoredGoal(
            List<Side> sides,
            Goal.Plaintext plaintext,
            boolean clientCertificates,
            boolean advertiseHttps,
            int sparePort) {
        static StoredGoal of(Goal goal) {
            return new StoredGoal(
                    goal.sides().stream().sorted().toList(),
                    goal.plaintext(),
                    goal.clientCertificates(),
                    goal.advertiseHttps(),
                    goal.sparePort());
        }

        Goal goal() {
            return new Goal(Set.copyOf(sides), plaintext, clientCertificates, advertiseHttps, sparePort);
        }
    }

    record StoredCertificates(
            String before,
            String after,
            @JsonInclude(JsonInclude.Include.NON_EMPTY) List<String> signCommands) {
        static StoredCertificates of(RunStart.CertificateChange change) {
            return new StoredCertificates(
                    change.before(),
                    change.after(),
                    change.signer()
                            .map(signer -> List.of(signer.before(), signer.after()))
                            .orElse(List.of()));
        }

        RunStart.CertificateChange change() {
            return new RunStart.CertificateChange(
                    before,
                    after,
                    signCommands.size() == 2
                            ? Optional.of(new RunStart.SignerChange(signCommands.get(0), signCommands.get(1)))
                            : Optional.empty());
        }
    }

    /** In format 1 these fields are the whole start line. */
    record Definition(
            RunKind kind,
            String cluster,
            boolean allowDowntime,
            String ignoredChecks,
            List<StoredMember> members,
            List<StoredStep> steps) {
        static Definition of(Run run) {
            return new Definition(
                    run.kind(),
                    run.membership().clusterId(),
                    run.allowDowntime(),
                    String.join(",", run.ignoredChecks()),
                    run.membership().members().stream().map(StoredMember::of).toList(),
                    run.steps().stream().map(StoredStep::of).toList());
        }

        Run run(String id) {
            return new Run(
                    id,
                    kind,
                    new Membership(
                            cluster, members.stream().map(StoredMember::member).toList()),
                    steps.stream().map(StoredStep::step).toList(),
                    allowDowntime,
                    Arrays.stream(ignoredChecks.split(","))
                            .filter(check -> !check.isEmpty())
                            .toList());
        }
    }

    record StoredMember(String id, String name, String peerUrls, String clientUrls, boolean learner) {
        static StoredMember of(Member member) {
            return new StoredMember(
                    member.id(),
                    member.name(),
                    Url.join(member.peerUrls()),
                    Url.join(member.clientUrls()),
                    member.learner());
        }

        Member member() {
            return new Member(id, name, Url.parseList(peerUrls), Url.parseList(clientUrls), learner);
        }
    }

    record StoredStep(
            String member,
            String title,
            int stage,
            Step.Guard guard,
            boolean restart,
            boolean handOver,
            Step.Canary canary,
            boolean gateway,
            StoredState before,
            StoredState after,
            @JsonInclude(JsonInclude.Include.NON_EMPTY) Map<Side, String> serves,
            @JsonInclude(JsonInclude.Include.NON_EMPTY) String apiServer) {
        static StoredStep of(Step step) {
            return new StoredStep(
                    step.member(),
                    step.title(),
                    step.stage(),
                    step.guard(),
                    step.restart(),
                    step.handOver(),
                    step.canary(),
                    step.gateway(),
                    StoredState.of(step.before()),
                    StoredState.of(step.after()),
                    new TreeMap<>(step.serves()),
                    step.apiServer().map(Url::toString).orElse(""));
        }

        Step step() {
            return new Step(
                    member,
                    title,
                    stage,
                    guard,
                    restart,
                    handOver,
                    canary,
                    gateway,
                    before.state(),
                    after.state(),
                    serves,
                    Optional.of(apiServer).filter(url -> !url.isEmpty()).map(Url::parse));
        }
    }

    record StoredEdits(String process, String release, Map<String, String> digests) {}

    record StoredState(
            String peerUrls,
            List<StoredFile> files,
            Map<String, String> settings,

            @JsonInclude(JsonInclude.Include.NON_NULL) @JsonSetter(nulls = Nulls.SET) @Nullable
            StoredEdits ownEdits) {
        static StoredState of(MemberState state) {
            return new StoredState(
                    Url.join(state.peerUrls()),
                    state.files().stream()
                            .map(file -> new StoredFile(file.path(), file.content(), file.mode(), file.owner()))
                            .toList(),
                    state.settings(),
                    state.ownEdits()
                            .map(edits -> new StoredEdits(edits.process(), edits.release(), edits.digests()))
                            .orElse(null));
        }

        MemberState state() {
            return new MemberState(
                    Url.parseList(peerUrls),
                    files.stream()
                            .map(file -> new FileState(file.path(), file.content(), file.mode(), file.owner()))
                            .toList(),
                    new TreeMap<>(settings),
                    Optional.ofNullable(ownEdits)
                            .map(edits -> new OwnEdits(edits.process(), edits.release(), edits.digests())));
        }
    }

    @JsonFormat(shape = JsonFormat.Shape.ARRAY)
    record StoredFile(String path, String content, String mode, String owner) {}

    private RunFormat() {}

    /** Builds the writers while something else is being waited for. */
    public static void warmUp() {
        line(new RunStart(
                new Run("", RunKind.MIGRATE, new Membership("", List.of()), List.of(), false, List.of()),
                "",
                Optional.of(Goal.of(Goal.Plaintext.KEEP)),
                RunStart.CertificateChange.NONE));
        line("", Event.of(Event.Type.TAKEN_UP, ""));
    }

    public static String line(RunStart start) {
        Goal goal = start.goal().orElse(null);

        // An earlier release would lose the sign command, or start such a run again and then go further than it was
        // asked.
        boolean newer = start.certificates().signer().isPresent()
                || start.run().kind() == RunKind.TRUST_NEW_CA
                || (goal != null && goal.plaintext() == Goal.Plaintext.OPEN);
        return Json.write(new StartLine(
                Set.of(RunKind.RESTART, RunKind.REVOKE).contains(start.run().kind())
                        ? NEWEST
                        : newer ? CAUTIOUS : VERSION,
                start.run().id(),
                BEGUN,
                start.command(),
                goal == null ? null : StoredGoal.of(goal),
                StoredCertificates.of(start.certificates()),
                Definition.of(start.run())));
    }

    public static String line(String runId, Event event) {
        return Json.write(new EventLine(
                VERSION, runId, event.type(), Instant.now().toString(), event.step(), event.action(), event.detail()));
    }

    public static String processLine(String process, String files) {
        return Json.write(new ProcessLine(VERSION, STARTED_WITH, process, files));
    }

    public static String baselineLine(Map<String, String> settings) {
        return Json.write(new BaselineLine(VERSION, BASELINE, settings));
    }

    /** Each line has a version of its own, so a file that an earlier release began can be carried on. */
    static JsonNode parse(String text, String where) throws IOException {
        JsonNode line = Json.parse(text);
        int version = line.required("version").asInt();
        if (version < 1 || version > NEWEST) {
            throw Failure.invalid(
                    where,
                    "This record has version " + line.get("version") + ", and this release reads versions 1 to "
                            + NEWEST + ".",
                    "Use the newer etcdtls that wrote it.");
        }
        return line;
    }

    static String type(JsonNode line) {
        return line.required("type").asText();
    }

    static RunStart start(JsonNode line) throws IOException {
        // A step that has no use for these leaves them out, as every step of an earlier release does.
        for (JsonNode step : line.findPath("steps")) {
            if (step instanceof ObjectNode fields) {
                fields.putIfAbsent("serves", fields.objectNode());
                fields.putIfAbsent("apiServer", fields.textNode(""));
                for (String side : List.of("before", "after")) {
                    if (fields.path(side) instanceof ObjectNode state) {
                        state.putIfAbsent("ownEdits", fields.nullNode());
                    }
                }
            }
        }
        if (line.required("version").asInt() == 1) {
            Run run = Json.read(line, Definition.class).run(line.required("run").asText());
            String command = run.kind() == RunKind.DROP_OLD_CA
                    ? "rotate"
                    : run.kind().name().toLowerCase(Locale.ROOT);
            return new RunStart(run, command, Optional.empty(), RunStart.CertificateChange.NONE);
        }
        if (line.path("certificates") instanceof ObjectNode certificates) {
            certificates.putIfAbsent("signCommands", certificates.arrayNode());
        }
        StartLine start = Json.read(line, StartLine.class);

        return new RunStart(
                start.definition().run(start.run()),
                start.command(),
                Optional.ofNullable(start.goal()).map(StoredGoal::goal),
                start.certificates().change());
    }
}
