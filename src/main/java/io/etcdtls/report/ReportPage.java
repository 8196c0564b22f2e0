package io.etcdtls.report;

import java.util.List;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * What the HTML report shows, as plain text. The template page.mustache lays it out, so a new section is a component here
 * and a block there. A part that is null or empty is left out.
 *
 * @param facts who, when, which command and which cluster
 */
record ReportPage(
        String title,
        Verdict verdict,
        List<Fact> facts,
        List<String> risks,
        List<Way> wayBack,
        List<ClusterPart> clusters,
        @Nullable Ports ports,
        @Nullable Findings findings,
        List<RunPart> runs,
        List<CertificatePart> certificates,
        List<ClientPart> clients,
        List<String> remarks) {

    /**
     * @param changed what differs on the members since the command began
     * @param log what etcd said of a failure
     */
    record Verdict(int code, String meaning, boolean good, List<String> details, List<String> changed, String log) {}

    record Fact(String name, String value, boolean code) {}

    record Way(String text, String commands) {}

    record ClusterPart(
            String heading, Table members, @Nullable Table links) {}

    record Ports(String note, Table facts) {}

    record Findings(String summary, String lowered, List<FindingGroup> items) {}

    record FindingGroup(String id, String severity, String members, List<Cure> cures) {}

    /** A remedy, which stands once after all the causes that it cures. */
    record Cure(List<JsonDocument.FindingItem> causes, String remedy) {}

    record RunPart(String name, Table steps, @Nullable Timeline timeline, List<StepDiff> diffs) {}

    record Timeline(int looks, int looksWithQuorum, Table moments) {}

    record StepDiff(String member, String what, String actions, List<Styled> diff) {}

    record CertificatePart(String heading, String note, List<CertificateItem> items) {}

    record CertificateItem(
            String uses,
            String subject,
            String names,
            String issuer,
            String from,
            String until,
            String sha256,
            boolean throwAway) {}

    record ClientPart(String heading, String note, Table seen) {}

    /** @param style a CSS class, or empty */
    record Styled(String text, String style) {
        // A longer word, such as a path, may break anywhere, or it would push its table off the paper.
        private static final Pattern LONG_WORD = Pattern.compile("\\S{22}");

        static Styled cell(String text) {
            String plain = Screen.plain(text);
            return new Styled(
                    plain,
                    switch (plain) {
                        case "FAILS", "down", "unreachable" -> "bad";
                        case "https" -> "good";
                        default -> LONG_WORD.matcher(plain).find() ? "long" : plain.length() <= 9 ? "short" : "";
                    });
        }

        static Styled diffLine(String line) {
            if (line.matches("(---|\\+\\+\\+|@@) .*")) {
                return new Styled(line, line.startsWith("+") ? "file" : "faint");
            }
            return new Styled(line, line.startsWith("+") ? "good" : line.startsWith("-") ? "bad" : "");
        }
    }

    record Table(List<String> headings, List<List<Styled>> rows) {
        /** The first row is the heading, as for the terminal. */
        static Table of(List<List<String>> rows) {
            return new Table(
                    rows.get(0),
                    rows.stream()
                            .skip(1)
                            .map(row -> row.stream().map(Styled::cell).toList())
                            .toList());
        }
    }
}
