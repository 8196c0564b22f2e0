package io.etcdtls.report;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import com.samskivert.mustache.Mustache;
import java.io.InputStreamReader;
import java.io.Reader;
import org.apache.commons.text.StringEscapeUtils;

/** Turns a page into HTML. The engine is named only here, so a run without --report never loads it. */
final class PageTemplate {
    private PageTemplate() {}

    static String render(ReportPage page) {
        return Mustache.compiler()
                // Every value passes through this. The engine's own would hide the = of a setting from a search of the
                // file.
                .withEscaper(text -> StringEscapeUtils.escapeHtml4(Screen.plain(text)))
                .emptyStringIsFalse(true)
                .withLoader(PageTemplate::open)
                .loadTemplate("page")
                .execute(page);
    }

    private static Reader open(String name) {
        return new InputStreamReader(
                requireNonNull(PageTemplate.class.getResourceAsStream(name + ".mustache"), name), UTF_8);
    }
}
