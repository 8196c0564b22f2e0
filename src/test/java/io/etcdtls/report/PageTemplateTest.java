package io.etcdtls.report;

import static org.assertj.core.api.Assertions.assertThat;

import io.etcdtls.report.ReportPage.CertificateItem;
import io.etcdtls.report.ReportPage.CertificatePart;
import io.etcdtls.report.ReportPage.ClientPart;
import io.etcdtls.report.ReportPage.ClusterPart;
import io.etcdtls.report.ReportPage.Fact;
import io.etcdtls.report.ReportPage.Findings;
import io.etcdtls.report.ReportPage.RunPart;
import io.etcdtls.report.ReportPage.StepDiff;
import io.etcdtls.report.ReportPage.Styled;
import io.etcdtls.report.ReportPage.Table;
import io.etcdtls.report.ReportPage.Timeline;
import io.etcdtls.report.ReportPage.Verdict;
import io.etcdtls.report.ReportPage.Way;
import java.util.List;
import org.junit.jupiter.api.Test;

class PageTemplateTest {
    @Test
    void textFromHostsStaysTextInEveryPlace() {
        String page = fullPage("</pre><script>\"&{{title}}\u001B");

        assertThat(page)
                .isEqualTo(fullPage("T".repeat(26))
                        .replace("T".repeat(26), "&lt;/pre&gt;&lt;script&gt;&quot;&amp;{{title}}?"))
                .contains("&lt;script&gt;")
                .doesNotContain("<script");
    }

    @Test
    void aRunShowsEverySectionInOrder() {
        assertThat(fullPage("x"))
                .startsWith("<!DOCTYPE html>")
                .containsSubsequence(
                        "<p class=\"verdict bad\">Exit 5: x</p>",
                        "<h2>Risk</h2>",
                        "<h2>The way back</h2>",
                        "<td class=\"bad\">down</td>",
                        "Peer links",
                        "<h2>Ports</h2>",
                        "<h2>Findings</h2>",
                        "<h2>Steps of the x</h2>",
                        "at 7 of the tool's 8 looks",
                        "(throw-away)",
                        "SHA-256",
                        "<h2>Remarks on the way</h2>",
                        "<h2>Diffs of the x</h2>",
                        "<pre class=\"diff\"><span class=\"bad\">-x</span>\n<span class=\"good\">+A=x</span>\n</pre>",
                        "<h2>Timeline of the x</h2>")
                .containsOnlyOnce("Diffs of");
    }

    @Test
    void nothingIsFetchedFoldedOrScrolled() {
        assertThat(fullPage("x"))
                .doesNotContain(
                        "src=", "href=", "url(", "@import", "<details", "overflow:", "overflow-x", "display: none");
    }

    @Test
    void aPartWithNothingInItIsLeftOut() {
        assertThat(PageTemplate.render(new ReportPage(
                        "audit",
                        new Verdict(0, "done", true, List.of(), List.of(), ""),
                        List.of(),
                        List.of(),
                        List.of(),
                        List.of(),
                        null,
                        null,
                        List.of(),
                        List.of(),
                        List.of(),
                        List.of())))
                .contains("<p class=\"verdict good\">Exit 0: done</p>")
                .doesNotContain("<h2>", "<pre");
    }

    /** A page with this text wherever text can be. */
    static String fullPage(String text) {
        Table table = Table.of(List.of(List.of(text, "STATE"), List.of(text, Screen.tone(Screen.Tone.BAD, "down"))));
        StepDiff step =
                new StepDiff(text, text, text, List.of(Styled.diffLine("-" + text), Styled.diffLine("+A=" + text)));
        return PageTemplate.render(new ReportPage(
                text,
                new Verdict(5, text, false, List.of(text), List.of(text), text),
                List.of(new Fact(text, text, true), new Fact(text, text, false)),
                List.of(text),
                List.of(new Way(text, text)),
                List.of(new ClusterPart(text, table, table)),
                new ReportPage.Ports(text, table),
                new Findings(
                        text,
                        text,
                        List.of(new ReportPage.FindingGroup(
                                text,
                                text,
                                text,
                                List.of(new ReportPage.Cure(
                                        List.of(new JsonDocument.FindingItem(text, text, text, text, text, text)),
                                        text))))),
                List.of(new RunPart(text, table, new Timeline(8, 7, table), List.of(step, step))),
                List.of(new CertificatePart(
                        text, text, List.of(new CertificateItem(text, text, text, text, text, text, text, true)))),
                List.of(new ClientPart(text, text, table)),
                List.of(text)));
    }
}
