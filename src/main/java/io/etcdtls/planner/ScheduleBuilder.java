package io.etcdtls.planner;

import io.etcdtls.cluster.Blob;
import io.etcdtls.cluster.Feature;
import io.etcdtls.cluster.Side;
import io.etcdtls.cluster.Url;
import io.etcdtls.deployment.Editor;
import io.etcdtls.deployment.InPlaceSwap;
import io.etcdtls.deployment.NotInControl;
import io.etcdtls.deployment.OperatorFiles;
import io.etcdtls.deployment.Settings;
import io.etcdtls.pki.Pair;
import io.etcdtls.survey.ApiServer;
import io.etcdtls.survey.DataLoss;
import io.etcdtls.survey.Node;
import io.etcdtls.tls.Wanted;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.function.Supplier;

/** Collects the steps of one run. */
final class ScheduleBuilder {
    /** One member's changes for one step. */
    final class Change {
        private final Node node;
        private final Map<String, String> settings = new TreeMap<>();
        private final Map<String, Blob> files = new LinkedHashMap<>();
        private final Set<String> secret = new HashSet<>();
        private final Set<String> removed = new TreeSet<>();
        private final Map<Side, String> serves = new EnumMap<>(Side.class);
        private Optional<Url> apiServer = Optional.empty();
        private Optional<Editor> withoutOurFiles = Optional.empty();
        private Optional<OwnEdits> ownEdits = Optional.empty();
        private Step.Canary canary = Step.Canary.NONE;
        private List<Url> peerUrls;

        private Change(Node node) {
            this.node = node;
            this.peerUrls = planned(node).peerUrls;
        }

        Change register(List<Url> urls) {
            peerUrls = urls;
            return this;
        }

        Change set(String key, String value) {
            settings.put(key, value);
            return this;
        }

        /** Another order of the same URLs is no change. */
        Change urls(String key, List<Url> urls) {
            return Url.same(urls, present().urls(key))
                    ? this
                    : set(key, Url.join(urls.stream().distinct().toList()));
        }

        Settings present() {
            return planned(node).editor.deployment().settings();
        }

        void write(String path, String text, boolean isSecret) {
            files.put(path, Blob.of(text));
            if (isSecret) {
                secret.add(path);
            }
        }

        void write(String path, Blob content) {
            files.put(path, content);
        }

        void remove(String path) {
            removed.add(path);
        }

        /** Takes our drop-in away in place of editing it, if the operator's own files give what this step sets. */
        Change dropOurFiles() {
            MemberFiles planned = planned(node);
            OperatorFiles theirs = OperatorFiles.of(planned.editor.deployment());
            if (!theirs.ours().isEmpty()
                    && theirs.shortOf(present().with(settings)).isEmpty()) {
                settings.clear();
                removed.addAll(theirs.ours());
                withoutOurFiles = Optional.of(new Editor(theirs.alone(), planned.editor.folder()));
            }
            return this;
        }

        /** The step passes only once this side is seen to show the pair. */
        void expect(Side side, Pair pair) {
            serves.put(side, pair.leaf().orElseThrow().fingerprint());
        }

        Change applying(Optional<OwnEdits> edits) {
            ownEdits = edits;
            return this;
        }

        Change watching(Step.Canary rejected) {
            canary = rejected;
            return this;
        }

        Change restarting(ApiServer server) {
            apiServer = Optional.of(server.url());
            return this;
        }

        boolean changesSettings() {
            return settings.entrySet().stream()
                    .anyMatch(entry -> !present().value(entry.getKey()).equals(entry.getValue()));
        }

        boolean empty() {
            MemberFiles planned = planned(node);
            return !changesSettings()
                    && removed.isEmpty()
                    && Url.same(peerUrls, planned.peerUrls)
                    && files.entrySet().stream()
                            .allMatch(file ->
                                    planned.view().get(file.getKey()).content().equals(file.getValue()));
        }

        /** Adds the step, unless it would change nothing. */
        void add(String title, int stage, Step.Guard guard, boolean restart) {
            if (!empty()) {
                force(title, stage, guard, restart);
            }
        }

        void force(String title, int stage, Step.Guard guard, boolean restart) {
            MemberFiles planned = planned(node);
            // The audit reports this too, but --ignore-check must not be a way to lose data.
            Optional<DataLoss> loss = DataLoss.of(node);
            if (restart && loss.isPresent()) {
                throw new Refusal(
                        Refusal.Reason.DATA_LOSS,
                        node.name(),
                        node.where("data-dir"),
                        loss.get().describe(),
                        DataLoss.REMEDY);
            }
            MemberFiles.Snapshot before = planned.snapshot();
            try {
                if (restart) {
                    planned.editor.deployment().requireControl();
                } else if (!files.isEmpty()) {
                    InPlaceSwap.require(
                            planned.editor.deployment(), node.runtime().process());
                }
                Editor.Edit edit = withoutOurFiles.orElse(planned.editor).set(settings);
                settings.keySet().stream()
                        .filter(key -> !present().value(key).equals(settings.get(key)))
                        .forEach(planned.keys::add);
                // Also those that the deployment needed beside ours, or they would pass for somebody else's edit.
                planned.keys.addAll(edit.after().deployment().settings().differences(present()));
                files.putAll(edit.written());
                planned.editor = edit.after();
            } catch (NotInControl e) {
                throw new Refusal(
                        Refusal.Reason.DEPLOYMENT,
                        node.name(),
                        node.location().host(),
                        "etcdtls cannot change this member: " + e.getMessage() + ".",
                        e.remedy().orElse("Follow \"By hand\" in docs/deployments.md."));
            }

            files.forEach((path, content) -> planned.write(path, content, secret.contains(path)));
            removed.forEach(planned::remove);
            planned.peerUrls = peerUrls;
            MemberFiles.Snapshot after = planned.snapshot();
            boolean gateway = node.facts().gateway() && probesGateway;
            steps.add(() -> new Step(
                    node.name(),
                    title,
                    stage,
                    guard,
                    restart,
                    restart && node.has(Feature.LEADER_HAND_OVER),
                    canary,
                    gateway,
                    planned.state(before),
                    planned.state(after).applying(ownEdits),
                    Map.copyOf(serves),
                    apiServer));
        }
    }

    private final Wanted wanted;
    private final Map<String, MemberFiles> members = new HashMap<>();
    private final Map<String, Blob> contents = new HashMap<>();
    private final List<Supplier<Step>> steps = new ArrayList<>();

    private final boolean probesGateway;

    ScheduleBuilder(Wanted wanted) {
        this(wanted, true);
    }

    /** @param probesGateway whether a JSON gateway that answers now has to answer after each step */
    ScheduleBuilder(Wanted wanted, boolean probesGateway) {
        this.wanted = wanted;
        this.probesGateway = probesGateway;
    }

    /** The leader goes last, so that leadership moves as seldom as it can. */
    static List<Node> followersFirst(List<Node> nodes) {
        return nodes.stream()
                .sorted(Comparator.comparing(node -> node.health().leader()))
                .toList();
    }

    Change change(Node node) {
        return new Change(node);
    }

    Schedule schedule() {
        return new Schedule(steps.stream().map(Supplier::get).toList(), Map.copyOf(contents));
    }

    private MemberFiles planned(Node node) {
        return members.computeIfAbsent(
                node.name(), name -> new MemberFiles(node, wanted.terms().tlsFolder(), contents));
    }

    /** The member as it would start after the steps so far. */
    Node started(Node node) {
        return node.startedFrom(planned(node).editor.deployment(), planned(node).view());
    }

    /** As the steps so far leave them. */
    List<Url> registered(Node node) {
        return planned(node).peerUrls;
    }
}
