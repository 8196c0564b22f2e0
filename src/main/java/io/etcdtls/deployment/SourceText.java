package io.etcdtls.deployment;

import static java.util.stream.Collectors.joining;

import java.util.List;

/** A piece of text and the "file:line" that it came from. */
public record SourceText(String text, String where) {
    /** Stands for what only running a command would tell, such as {@code $(hostname)}. */
    public static final String UNKNOWN = "\uFFFD";

    /** The words as one line. */
    public static String join(List<SourceText> words) {
        return words.stream().map(SourceText::text).collect(joining(" "));
    }

    /** These words, all from this place. */
    public List<SourceText> each(List<String> words) {
        return words.stream().map(this::with).toList();
    }

    public SourceText with(String other) {
        return new SourceText(other, where);
    }

    /** Its place without the line. */
    public String file() {
        return where.replaceFirst(":\\d+$", "");
    }
}
