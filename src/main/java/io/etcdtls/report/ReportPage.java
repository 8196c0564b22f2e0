package io.etcdtls.report;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What the HTML report shows, as plain text. The template page.mustache lays it out, so a new section is a component here
 * and a block there. A part that is null is left out.
 */
record ReportPage(
        String command,
        String time,
        Verdict verdict,
        @Nullable Found found,
        @Nullable Left left,
        List<StepDiff> steps) {

    record Verdict(int code, String meaning, boolean good) {}

    /** The cluster before anything was changed. */
    record Found(
            String cluster, Table members, @Nullable Table links, String summary, Table findings, Table certificates) {}

    /** The cluster after the run, and how it got there. */
    record Left(Table members, @Nullable Table links, int looks, int looksWithQuorum, Table timeline) {}

    record StepDiff(String member, String title, String actions, List<Styled> diff) {}

    /** @param style a CSS class, or empty */
    record Styled(String text, String style) {
        static Styled cell(String text) {
            String plain = Screen.plain(text);
            return new Styled(
                    plain,
                    switch (plain) {
                        case "error", "warning" -> plain;
                        case "FAILS", "down", "unreachable" -> "bad";
                        case "https" -> "good";
                        default -> "";
                    });
        }

        static Styled diffLine(String line) {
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
