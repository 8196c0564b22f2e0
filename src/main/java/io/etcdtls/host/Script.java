package io.etcdtls.host;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

/** A POSIX shell script in which every outside value is a quoted word. */
public final class Script {
    // Each look sends the same few scripts to every host, and finding one in the jar costs more than sending it.
    private static final Map<String, String> RESOURCES = new ConcurrentHashMap<>();

    private final StringBuilder text = new StringBuilder();

    /** Each "{}" in the template takes the next value. A collection becomes one word for each item. */
    public static Script of(String template, Object... values) {
        return new Script().add(template, values);
    }

    /** A script from the resources beside the class, with the values as its positional parameters. */
    public static Script resource(Class<?> owner, String name, Object... values) {
        Script script = of("set -- " + "{} ".repeat(values.length), values);
        script.text.append(RESOURCES.computeIfAbsent(owner.getPackageName() + "/" + name, unused -> read(owner, name)));
        return script;
    }

    private static String read(Class<?> owner, String name) {
        try (InputStream in = requireNonNull(owner.getResourceAsStream(name), name)) {
            return new String(in.readAllBytes(), UTF_8);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    public static String quote(String word) {
        return "'" + word.replace("'", "'\\''") + "'";
    }

    /** For a command that a person reads: quoted only where a shell needs it. */
    public static String word(String text) {
        return text.matches("[\\w@%+=:,./-]+") ? text : quote(text);
    }

    public Script add(String template, Object... values) {
        String[] parts = template.split("\\{}", -1);
        if (parts.length != values.length + 1) {
            throw new IllegalArgumentException("wrong number of values for: " + template);
        }
        for (int i = 0; i < values.length; i++) {
            Collection<?> words = values[i] instanceof Collection<?> many ? many : List.of(values[i]);
            text.append(parts[i])
                    .append(words.stream().map(word -> quote(word.toString())).collect(joining(" ")));
        }
        text.append(parts[values.length]).append('\n');
        return this;
    }

    /** Appends another script in a subshell of its own, to save a round trip. */
    public Script then(Script other) {
        text.append("(\n").append(other.text).append(")\n");
        return this;
    }

    public String text() {
        return text.toString();
    }
}
