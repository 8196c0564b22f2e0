package io.etcdtls.audit;

import io.etcdtls.cluster.Goal;
import io.etcdtls.cluster.Side;
import io.etcdtls.cluster.Url;
import io.etcdtls.cluster.Version;
import io.etcdtls.deployment.Settings;
import io.etcdtls.survey.Drift;
import io.etcdtls.survey.Exposure;
import io.etcdtls.survey.NextStart;
import io.etcdtls.survey.Node;
import io.etcdtls.tls.MemberTls;
import io.etcdtls.tls.Port;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.regex.Pattern;

/** What no edit of the operator's may change in a restart, although etcd might start with it. */
public final class OwnEditRules {
    private static final Pattern IDENTITY =
            Pattern.compile("name|data-dir|wal-dir|(listen|(initial-)?advertise)-(peer|client|client-http)-urls");

    private OwnEditRules() {}

    /** These would lose data or let strangers in, so --ignore-check does not lower them. */
    public static List<Finding> forbidden(List<NextStart> starts, Goal goal) {
        List<Finding> findings = new ArrayList<>();
        for (NextStart start : starts) {
            Report report = new Report(start.now().name(), findings::add);
            identity(start, report);
            Optional<Drift> drift = Drift.of(start.now());
            if (drift.isPresent()) {
                report.error(
                        FindingId.CONFIG_UNSAFE,
                        start.node().where("listen-client-urls"),
                        drift.get().describe(),
                        "etcdtls migrate puts the settings back, with no restart. To leave TLS, use etcdtls revert.");
            }
            if (!start.comparable()) {
                staysClosed(start.node(), starts, goal, report);
            }
        }
        return findings;
    }

    private static void identity(NextStart start, Report report) {
        Settings now = start.now().settings();
        Settings next = start.node().settings();
        for (String key : now.differences(next)) {
            boolean urls = key.endsWith("-urls");
            if (IDENTITY.matcher(key).matches() && !(urls && Url.same(now.urls(key), next.urls(key)))) {
                report.error(
                        FindingId.CONFIG_UNSAFE,
                        start.node().where(key),
                        "The files change " + key + " from \"" + now.value(key) + "\" to \"" + next.value(key) + "\".",
                        urls
                                ? "Undo the edit. etcdtls migrate changes URLs, in an order that keeps peers and clients connected."
                                : "Undo the edit. A member keeps its name and its data for life; to change them, replace the member.");
            }
        }
        if (start.otherData() && now.dataFolder().equals(next.dataFolder())) {
            report.error(
                    FindingId.CONFIG_UNSAFE,
                    start.node().where("data-dir"),
                    "The files lead to " + start.node().deployment().hostPath(next.dataFolder())
                            + ", which is not the data that etcd has open.",
                    "Put data-dir, and any mount or link on the way to it, back as it was.");
        }
    }

    /** With no process to compare its files with, the plan and the other members say whom it may let in. */
    private static void staysClosed(Node node, List<NextStart> starts, Goal goal, Report report) {
        List<Node> known = starts.stream()
                .filter(NextStart::comparable)
                .map(NextStart::now)
                .toList();
        boolean planned = known.isEmpty()
                && goal.secures(Side.CLIENT)
                && starts.stream()
                        .flatMap(other -> other.now().publicUrls(Side.CLIENT).stream())
                        .anyMatch(Url::secure);
        Exposure widest = known.stream()
                .map(Exposure::of)
                .min(Comparator.naturalOrder())
                .or(() -> Arrays.stream(Exposure.values())
                        .filter(limit -> planned && limit.inPlan == goal.plaintext())
                        .findFirst())
                .orElse(Exposure.OPEN);
        List<String> opened = new ArrayList<>();
        if (Exposure.of(node).compareTo(widest) < 0) {
            opened.add("take plaintext on its client port");
        }
        for (Side side : Side.values()) {
            boolean demanded = known.isEmpty()
                    ? planned && goal.secures(side) && (side == Side.PEER || goal.clientCertificates())
                    : known.stream().allMatch(other -> demands(other, side));
            if (demanded && !demands(node, side)) {
                opened.add("ask for no certificate on its " + side.label() + " port");
            }
        }
        if (!opened.isEmpty()) {
            report.error(
                    FindingId.CONFIG_UNSAFE,
                    node.where("listen-client-urls"),
                    "It would " + String.join(", and ", opened) + ", unlike "
                            + (known.isEmpty() ? "what the plan says." : "the other members."),
                    "Put its TLS settings back, or run etcdtls rescue.");
        }
    }

    private static boolean demands(Node node, Side side) {
        return MemberTls.of(node).port(side).admits() == Port.Admission.CERTIFIED;
    }

    /** A member that is down because its host has lost its address would only fail again. A container may have addresses of its own. */
    public static List<Finding> addresses(List<NextStart> starts) {
        List<Finding> findings = new ArrayList<>();
        for (NextStart start : starts) {
            Node node = start.node();
            if (start.down() && !node.deployment().inContainer()) {
                requireAddresses(node, new Report(node.name(), findings::add));
            }
        }
        return findings;
    }

    private static void requireAddresses(Node node, Report report) {
        Arrays.stream(Side.values())
                .flatMap(side -> node.settings().listeners(side).stream())
                .filter(url -> !url.wildcard() && node.facts().addresses().lacks(url.host()))
                .findFirst()
                .ifPresent(
                        url -> report.error(
                                FindingId.MEMBER_ADDRESS,
                                node.location().host(),
                                "This member would listen on " + url.host()
                                        + ", and its host does not have that address.",
                                "Add the address to the host. Or give the member its new address in the plan, and run etcdtls migrate."));
    }

    /** etcd runs at the oldest release among its members. It cannot go back from that, and a member may be one ahead. */
    public static List<Finding> releases(List<NextStart> starts) {
        Optional<Version> oldest = starts.stream()
                .filter(start -> !start.down())
                .flatMap(start -> start.now().version().stream())
                .min(Comparator.naturalOrder());
        List<Finding> findings = new ArrayList<>();
        for (NextStart start : starts) {
            Report report = new Report(start.now().name(), findings::add);
            start.silentBinary()
                    .ifPresent(path -> report.error(
                            FindingId.VERSION_UNSUPPORTED,
                            path,
                            "This is not the binary that runs, and it does not answer --version.",
                            "Install an etcd that the service's user can run."));
            Optional<Version> next = start.node().version();
            if (oldest.isPresent() && next.isPresent()) {
                // A member that goes back could find that the others have taken the cluster forward meanwhile.
                Version floor = start.down() || starts.stream().noneMatch(OwnEditRules::upgrades)
                        ? oldest.get()
                        : start.now().version().orElse(oldest.get());
                boolean back = line(next.get()) < line(floor);
                if (back || line(next.get()) > line(oldest.get()) + 1) {
                    Node node = start.node();
                    report.error(
                            FindingId.VERSION_UNSUPPORTED,
                            node.deployment().binary().orElse(node.where("")),
                            "It would start etcd " + next.get().label() + " in a cluster on "
                                    + (back ? floor : oldest.get()).label() + ", and etcd "
                                    + (back ? "does not go back by a restart." : "cannot skip a minor release."),
                            back
                                    ? "Install the release that it runs, or follow etcd's own downgrade procedure."
                                    : "Upgrade by one minor release at a time, on every member.");
                }
            }
        }
        return findings;
    }

    private static boolean upgrades(NextStart start) {
        return line(start.node().release()) > line(start.now().release());
    }

    /** Counts minor releases, with 2.3 as the one before 3.0. */
    private static int line(Version version) {
        return version.major() == 2 ? version.minor() - 4 : (version.major() - 3) * 100 + version.minor();
    }
}
