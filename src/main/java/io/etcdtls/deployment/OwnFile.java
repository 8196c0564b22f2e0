package io.etcdtls.deployment;

import io.etcdtls.cluster.Blob;
import java.util.List;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** The files that this tool adds to override an operator's settings, and their record of what they hide. */
public final class OwnFile {
    public static final String HEADER = "# Written by etcdtls (format 1). \"etcdtls rollback\" removes it.\n";

    private static final Pattern OURS = Pattern.compile(".*/((z+-|~)etcdtls\\.conf|etcdtls\\.(env|vars))(:\\d+)?");

    private OwnFile() {}

    public static boolean isOurs(String where) {
        return OURS.matcher(where).matches();
    }

    /** The name of a drop-in that sorts after these, which are in order. */
    public static String dropInName(List<String> dropIns) {
        String last = dropIns.isEmpty() ? "" : dropIns.get(dropIns.size() - 1);
        return Stream.of("zz-", "zzzzzzzz-")
                .map(prefix -> prefix + "etcdtls.conf")
                .filter(ours -> ours.compareTo(last) >= 0)
                .findFirst()
                .orElse("~etcdtls.conf");
    }

    /** Records what an override hides, so that the audit can tell a later edit from the original. */
    public static String maskMark(String name, String value) {
        return "# overrides " + name + " " + Blob.of(value).sha256().substring(0, 12);
    }

    /** A line for each of the operator's assignments to these variables. */
    public static String maskMarks(Stream<EnvironmentFile.Assignment> assignments, Set<String> names) {
        return assignments
                .filter(theirs ->
                        names.contains(theirs.name()) && !isOurs(theirs.value().where()))
                .map(theirs -> maskMark(theirs.name(), theirs.value().text()) + "\n")
                .sorted()
                .distinct()
                .collect(Collectors.joining());
    }

    /** Reports the operator's value if it is not the one that our file was written to hide. */
    public static void reportMasked(String name, SourceText theirs, SourceText ours, CommandTracer tracer) {
        if (!theirs.text().contains(SourceText.UNKNOWN)
                && !tracer.files().get(ours.file()).content().text().contains(maskMark(name, theirs.text()))) {
            tracer.report(masked(name, theirs, ours.where(), "files and remove the drop-in"));
        }
    }

    /**
     * Says that our file hides an edit of the operator's.
     *
     * @param wayOut ends the advice to carry the settings into the operator's own files
     */
    public static ConfigProblem masked(String name, SourceText theirs, String ours, String wayOut) {
        return ConfigProblem.ignored(
                theirs.where(),
                name + " was edited here after the migration, and has no effect: " + ours + " overrides it.",
                "Make the change there, or carry the settings into your own " + wayOut + ".");
    }
}
