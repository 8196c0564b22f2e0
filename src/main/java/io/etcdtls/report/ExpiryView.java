package io.etcdtls.report;

import io.etcdtls.lifecycle.Exit;
import io.etcdtls.report.JsonDocument.CertificateItem;
import io.etcdtls.report.JsonDocument.ExpiryDocument;
import io.etcdtls.survey.Expiry;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/** When certificates expire, as a table, as JSON or for Prometheus. */
public final class ExpiryView {
    private ExpiryView() {}

    /**
     * The certificates of one cluster.
     *
     * @param limit a certificate that ends before this time is due
     */
    public record Look(String name, List<Expiry> all, List<Expiry.Gap> gaps, Instant limit) {
        public boolean due() {
            return all.stream().anyMatch(expiry -> end(expiry).isBefore(limit));
        }

        /** A listener that is down hides nothing that its files do not show. */
        public boolean blind() {
            return gaps.stream().anyMatch(gap -> !gap.place().startsWith("https://"));
        }
    }

    public static void show(Outputs outputs, boolean metrics, Look look) {
        if (metrics) {
            prometheus(outputs.out(), List.of(FleetRow.of(look.name(), "", Exit.DONE, look)));
        } else if (outputs.json()) {
            outputs.document(document(look));
        } else {
            text(outputs.out(), look.all(), look.limit());
        }
        look.gaps().forEach(gap -> outputs.err().line("Not read: " + describe(gap) + "."));
    }

    /** One row a cluster, with the certificate that ends first. */
    public static void fleet(Outputs outputs, boolean metrics, List<FleetRow<Look>> rows) {
        if (metrics) {
            prometheus(outputs.out(), rows);
        } else if (outputs.json()) {
            FleetRow.json(outputs, rows, ExpiryView::document);
        } else {
            FleetRow.table(
                    outputs.out(),
                    rows,
                    List.of("FIRST TO END", "EXPIRES", "DAYS", "CA EXPIRES", "STATE"),
                    ExpiryView::cells);
        }
        for (FleetRow<Look> row : rows) {
            row.explainFailure(outputs.err());
            row.result().stream()
                    .flatMap(look -> look.gaps().stream())
                    .forEach(gap -> outputs.err().line("Not read in " + row.name() + ": " + describe(gap) + "."));
        }
    }

    private static String source(Expiry expiry) {
        return expiry.served() ? "served" : "disk";
    }

    private static void text(Screen out, List<Expiry> all, Instant limit) {
        List<List<String>> rows =
                new ArrayList<>(List.of(List.of("MEMBER", "ROLE", "SOURCE", "EXPIRES", "DAYS", "WHERE")));
        for (Expiry expiry : all) {
            rows.add(List.of(
                    expiry.member().isEmpty() ? "-" : expiry.member(),
                    expiry.role(),
                    source(expiry),
                    Words.date(end(expiry)),
                    days(end(expiry), limit),
                    expiry.place()));
        }
        if (all.isEmpty()) {
            out.line("No certificate was found.");
        } else {
            out.table(rows);
        }
    }

    private static List<String> cells(Look look) {
        Optional<Expiry> first = look.all().stream().min(Comparator.comparing(ExpiryView::end));
        Optional<Instant> authority = look.all().stream()
                .filter(expiry -> expiry.role().endsWith("-ca"))
                .map(ExpiryView::end)
                .min(Comparator.naturalOrder());
        String state = Words.list(
                Stream.of(
                        look.due() ? "due" : "",
                        look.gaps().isEmpty() ? "" : look.gaps().size() + " not read"),
                ", ");
        return List.of(
                first.map(expiry -> (expiry.member() + " " + expiry.role()).strip())
                        .orElse("-"),
                first.map(expiry -> Words.date(end(expiry))).orElse("-"),
                first.map(expiry -> days(end(expiry), look.limit())).orElse("-"),
                authority.map(Words::date).orElse("-"),
                !state.isEmpty()
                        ? Screen.tone(Screen.Tone.BAD, state)
                        : first.isEmpty() ? "no certificate" : Screen.tone(Screen.Tone.GOOD, "ok"));
    }

    private static Instant end(Expiry expiry) {
        return expiry.limiting().notAfter();
    }

    private static String days(Instant end, Instant limit) {
        Instant now = Instant.now();
        return Screen.tone(
                end.isBefore(limit) ? Screen.Tone.BAD : Screen.Tone.PLAIN,
                end.isBefore(now)
                        ? "expired"
                        : String.valueOf(Duration.between(now, end).toDays()));
    }

    private static void prometheus(Screen out, List<FleetRow<Look>> rows) {
        // Two series may not have the same labels, so a bundle, or a cluster with two plans, gives its worst value.
        Map<String, Long> ends = new LinkedHashMap<>();
        Map<String, Long> unread = new LinkedHashMap<>();
        for (FleetRow<Look> row : rows) {
            String cluster = label("cluster", row.name());
            for (Expiry expiry : row.result().map(Look::all).orElse(List.of())) {
                ends.merge(
                        String.join(
                                ",",
                                label("member", expiry.member()),
                                label("role", expiry.role()),
                                label("source", source(expiry)),
                                label("where", expiry.place()),
                                cluster),
                        end(expiry).getEpochSecond(),
                        Math::min);
            }
            // A cluster that could not be looked at must raise the same alert as a host that could not.
            unread.merge(
                    cluster, row.result().map(look -> (long) look.gaps().size()).orElse(1L), Math::max);
        }
        gauge(
                out,
                "etcdtls_certificate_expiry_timestamp_seconds",
                "The earliest end date on the certificate's chain.",
                ends);
        gauge(out, "etcdtls_certificate_unread", "Hosts, files and listeners that could not be read.", unread);
    }

    private static void gauge(Screen out, String name, String help, Map<String, Long> series) {
        out.line("# HELP " + name + " " + help + "\n# TYPE " + name + " gauge");
        series.forEach((labels, value) -> out.line(name + "{" + labels + "} " + value));
    }

    private static String label(String name, String value) {
        return name + "=\"" + value.replace("\\", "\\\\").replace("\"", "\\\"").replace("\n", "\\n") + "\"";
    }

    private static JsonDocument document(Look look) {
        return new ExpiryDocument(
                look.all().stream().map(ExpiryView::item).toList(),
                look.gaps().stream().map(ExpiryView::describe).toList(),
                look.name());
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
