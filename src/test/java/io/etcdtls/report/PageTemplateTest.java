package io.etcdtls.report;

import static org.assertj.core.api.Assertions.assertThat;

import io.etcdtls.report.ReportPage.Found;
import io.etcdtls.report.ReportPage.Left;
import io.etcdtls.report.ReportPage.StepDiff;
import io.etcdtls.report.ReportPage.Styled;
import io.etcdtls.report.ReportPage.Table;
import io.etcdtls.report.ReportPage.Verdict;
import java.util.List;
import org.junit.jupiter.api.Test;

class PageTemplateTest {
    @Test
    void textFromHostsStaysTextInEveryPlace() {
        String page = fullPage("</pre><script>\"&{{command}}\u001B");

        assertThat(page)
                .isEqualTo(fullPage("TEXT").replace("TEXT", "&lt;/pre&gt;&lt;script&gt;&quot;&amp;{{command}}?"))
                .contains("&lt;script&gt;")
                .doesNotContain("<script");
    }

    @Test
    void aRunShowsEverySectionInOrder() {
        assertThat(fullPage("x"))
                .startsWith("<!DOCTYPE html>")
                .containsSubsequence(
                        "<p class=\"verdict bad\">Exit 5: x</p>",
                        "<h2>As found</h2>",
                        "<tr><th>x</th><th>STATE</th></tr>\n<tr><td>x</td><td class=\"bad\">down</td></tr>\n</table>",
                        "Peer links",
                        "<h2>As left</h2>",
                        "Peer links",
                        "<h2>Timeline</h2>",
                        "at 7 of the tool's 8 looks",
                        "<h2>Findings</h2>",
                        "<h2>Certificates</h2>",
                        "<h2>Steps and diffs</h2>",
                        "<pre><span class=\"bad\">-x</span>\n<span class=\"good\">+A=x</span>\n</pre>")
                .containsOnlyOnce("Steps and diffs");
    }

    @Test
    void anAuditLeavesOutWhatOnlyARunHas() {
        Table empty = Table.of(List.of(List.of("MEMBER")));
        Found found = new Found("c", empty, null, "s", empty, empty);

        assertThat(PageTemplate.render(
                        new ReportPage("audit", "t", new Verdict(0, "done", true), found, null, List.of())))
                .contains("<p class=\"verdict good\">Exit 0: done</p>", "<p>None.</p>")
                .doesNotContain("<table>", "Peer links", "As left", "Timeline", "Steps and diffs");
    }

    private static String fullPage(String text) {
        Table table = Table.of(List.of(List.of(text, "STATE"), List.of(text, Screen.tone(Screen.Tone.BAD, "down"))));
        StepDiff step =
                new StepDiff(text, text, text, List.of(Styled.diffLine("-" + text), Styled.diffLine("+A=" + text)));
        return PageTemplate.render(new ReportPage(
                text,
                text,
                new Verdict(5, text, false),
                new Found(text, table, table, text, table, table),
                new Left(table, table, 8, 7, table),
                List.of(step, step)));
    }
}
