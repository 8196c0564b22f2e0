package io.etcdtls.report;

import io.etcdtls.report.JsonDocument.CertificateItem;
import io.etcdtls.report.JsonDocument.ExpiryDocument;
import io.etcdtls.survey.Expiry;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.UnaryOperator;

/** When certificates expire, as a table, as JSON or for Prometheus. */
public final class ExpiryView {
    private ExpiryView() {}

    private static String source(Expiry expiry) {
        return expiry.served() ? "served" : "disk";
    }

    public static void text(Screen out, List<Expiry> all, Instant limit) {
        List<List<String>> rows =
                new ArrayList<>(List.of(List.of("MEMBER", "ROLE", "SOURCE", "EXPIRES", "DAYS", "WHERE")));
        for (Expiry expiry : all) {
            Instant end = expiry.limiting().notAfter();
            String days = end.isBefore(Instant.now())
                    ? "expired"
                    : String.valueOf(Duration.between(Instant.now(), end).toDays());
            rows.add(List.of(
                    expiry.member().isEmpty() ? "-" : expiry.member(),
                    expiry.role(),
                    source(expiry),
                    end.toString().substring(0, 10),
                    Screen.tone(end.isBefore(limit) ? Screen.Tone.BAD : Screen.Tone.PLAIN, days),
                    expiry.place()));
        }
        if (all.isEmpty()) {
            out.line("No certificate was found.");
        } else {
            out.table(rows);
        }
    }

    public static void prometheus(Screen out, List<Expiry> all, List<Expiry.Gap> gaps) {
        UnaryOperator<String> label =
                text -> "\"" + text.replace("\\", "\\\\").replace("\"", "\\\"").replace("\n", "\\n") + "\"";
        out.line(
                "# HELP etcdtls_certificate_expiry_timestamp_seconds The earliest end date on the certificate's chain.\n# TYPE etcdtls_certificate_expiry_timestamp_seconds gauge");
        // Two series may not have the same labels, so a bundle gives its earliest date.
        Map<String, Long> series = new LinkedHashMap<>();
        all.forEach(expiry -> series.merge(
                "member=" + label.apply(expiry.member()) + ",role=" + label.apply(expiry.role()) + ",source="
                        + label.apply(source(expiry)) + ",where=" + label.apply(expiry.place()),
                expiry.limiting().notAfter().getEpochSecond(),
                Math::min));
        series.forEach((labels, seconds) ->
                out.line("etcdtls_certificate_expiry_timestamp_seconds{" + labels + "} " + seconds));
        out.line(
                "# HELP etcdtls_certificate_unread Hosts, files and listeners that could not be read.\n# TYPE etcdtls_certificate_unread gauge\netcdtls_certificate_unread "
                        + gaps.size());
    }

    public static void json(Outputs outputs, List<Expiry> all, List<Expiry.Gap> gaps) {
        outputs.document(new ExpiryDocument(
                all.stream().map(ExpiryView::item).toList(),
                gaps.stream().map(ExpiryView::describe).toList()));
    }

    public static void unread(Screen err, List<Expiry.Gap> gaps) {
        gaps.forEach(gap -> err.line("Not read: " + describe(gap) + "."));
    }

    private static CertificateItem item(Expiry expiry) {
        return new CertificateItem(
                expiry.member().isEmpty() ? null : expiry.member(),
                expiry.role(),
                source(expiry),
                expiry.place(),
                expiry.limiting().notAfter().toString(),
                expiry.limiting().subject(),
                expiry.limiting().fingerprint());
    }

    private static String describe(Expiry.Gap gap) {
        return (gap.member() + " " + gap.place()).strip() + ": " + gap.problem();
    }
}
