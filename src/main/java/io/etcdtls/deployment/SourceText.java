package io.etcdtls.deployment;

/** A piece of text and the "file:line" that it came from. */
public record SourceText(String text, String where) {
    /** Stands for what only running a command would tell, such as {@code $(hostname)}. */
    public static final String UNKNOWN = "\uFFFD";

    public SourceText with(String other) {
        return new SourceText(other, where);
    }

    /** Its place without the line. */
    public String file() {
        return where.replaceFirst(":\\d+$", "");
    }
}
