package io.etcdtls.benchmark;

import static java.util.stream.Collectors.joining;

import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;

/** Collects figures by row and column, and prints each as its median with its range. */
final class Table {
    private final String title;
    private final Map<String, Map<String, List<Double>>> rows = new LinkedHashMap<>();

    Table(String title) {
        this.title = title;
    }

    void add(String row, Map<String, Double> figures) {
        System.err.println(title + ", " + row + ": " + figures);
        figures.forEach((column, figure) -> rows.computeIfAbsent(row, name -> new LinkedHashMap<>())
                .computeIfAbsent(column, name -> new ArrayList<>())
                .add(figure));
    }

    void print() {
        Set<String> columns = rows.values().iterator().next().keySet();
        System.out.println("\n| " + title + " | " + String.join(" | ", columns) + " |");
        System.out.println("|---".repeat(columns.size() + 1) + "|");
        rows.forEach((row, figures) -> System.out.println(columns.stream()
                .map(column -> summary(figures.get(column).stream().sorted().toList()))
                .collect(joining(" | ", "| " + row + " | ", " |"))));
    }

    private static String summary(List<Double> sorted) {
        int last = sorted.size() - 1;
        String median = number((sorted.get(last / 2) + sorted.get(sorted.size() / 2)) / 2);
        return sorted.get(0).equals(sorted.get(last))
                ? median
                : median + " (" + number(sorted.get(0)) + " to " + number(sorted.get(last)) + ")";
    }

    private static String number(double figure) {
        return String.format(Locale.ROOT, figure == Math.rint(figure) ? "%.0f" : "%.2f", figure);
    }
}
