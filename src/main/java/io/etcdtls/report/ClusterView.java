package io.etcdtls.report;

import io.etcdtls.cluster.Link;
import io.etcdtls.cluster.Member;
import io.etcdtls.cluster.Membership;
import io.etcdtls.cluster.Side;
import io.etcdtls.cluster.Url;
import io.etcdtls.cluster.Version;
import io.etcdtls.report.JsonDocument.LinkItem;
import io.etcdtls.report.JsonDocument.MemberItem;
import io.etcdtls.survey.Node;
import io.etcdtls.survey.Survey;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** A cluster's members and the links between them, as tables or as JSON. */
public final class ClusterView {
    private static final int MAX_MATRIX_MEMBERS = 12;

    private ClusterView() {}

    public static void show(Screen screen, Survey survey) {
        overview(screen, survey);
        screen.blank();
        if (!survey.links().isEmpty() && survey.nodes().size() <= MAX_MATRIX_MEMBERS) {
            screen.table(matrix(survey.nodes().stream().map(Node::name).toList(), survey.links()));
            screen.blank();
        }
    }

    /** Without the links, of which the audit names any that fails. */
    public static void overview(Screen screen, Survey survey) {
        survey.membership().ifPresent(list -> screen.line("Cluster " + list.clusterId() + ": " + voters(list) + "\n"));
        screen.table(members(survey));
    }

    static String voters(Membership list) {
        return Words.count(list.voters().size(), "voter") + ", quorum " + list.quorum();
    }

    static List<List<String>> members(Survey survey) {
        List<List<String>> rows =
                new ArrayList<>(List.of(List.of("MEMBER", "HOST", "ROLE", "ETCD", "PEER", "CLIENT", "STARTED BY")));
        for (Node node : survey.nodes()) {
            String role = role(survey, node);
            rows.add(List.of(
                    node.name(),
                    node.location().host(),
                    role.matches("down|expired|unknown|unreachable") ? Screen.tone(Screen.Tone.BAD, role) : role,
                    node.version().map(Version::toString).orElse("?"),
                    schemes(node, Side.PEER).orElse("?"),
                    schemes(node, Side.CLIENT).orElse("?"),
                    node.deployment().label()));
        }
        return rows;
    }

    private static Optional<String> schemes(Node node, Side side) {
        return node.readable() ? Optional.of(Url.schemes(node.settings().listeners(side))) : Optional.empty();
    }

    public static String role(Survey survey, Node node) {
        if (!survey.live() || node.problem().isPresent()) {
            return survey.live() ? "unreachable" : "copy";
        }
        if (!node.health().serving()) {
            return node.runs() && node.expired() ? "expired" : node.health().unknown() ? "unknown" : "down";
        }
        return node.health().leader()
                ? "leader"
                : node.member().filter(Member::learner).isPresent() ? "learner" : "follower";
    }

    static List<List<String>> matrix(List<String> names, List<Link> links) {
        List<List<String>> rows = new ArrayList<>();
        rows.add(Stream.concat(Stream.of("FROM \\ TO"), names.stream()).toList());
        for (String from : names) {
            rows.add(Stream.concat(Stream.of(from), names.stream().map(to -> cell(from, to, links)))
                    .toList());
        }
        return rows;
    }

    private static String cell(String from, String to, List<Link> links) {
        for (Link link : links) {
            if (link.from().equals(from) && link.to().equals(to)) {
                return switch (link.state()) {
                    case WORKS -> Screen.tone(Screen.Tone.GOOD, link.detail());
                    case FAILS -> Screen.tone(Screen.Tone.BAD, "FAILS");
                    case UNKNOWN -> "?";
                };
            }
        }
        return from.equals(to) ? "-" : "?";
    }

    static List<MemberItem> memberItems(Survey survey) {
        return survey.nodes().stream()
                .map(node -> new MemberItem(
                        node.name(),
                        node.location().host(),
                        role(survey, node),
                        node.version().map(Version::toString).orElse(null),
                        schemes(node, Side.PEER).orElse(null),
                        schemes(node, Side.CLIENT).orElse(null)))
                .toList();
    }

    static List<LinkItem> linkItems(Survey survey) {
        return survey.links().stream()
                .map(link -> new LinkItem(link.from(), link.to(), Words.word(link.state()), link.detail()))
                .toList();
    }
}
