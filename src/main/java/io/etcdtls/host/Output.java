package io.etcdtls.host;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import io.etcdtls.cluster.Redaction;
import java.io.IOException;
import java.util.Base64;
import java.util.List;
import java.util.Optional;

/** What a script printed, and its exit status. */
public record Output(int status, String out, String err) {
    public boolean ok() {
        return status == 0;
    }

    public String complaint() {
        return err.isBlank()
                ? "exit status " + status
                : Redaction.ofHostText(err).strip().lines().limit(4).collect(joining(" "));
    }

    public String checked() throws IOException {
        if (!ok()) {
            throw new IOException(complaint());
        }
        return out;
    }

    /** The fields after the tag, for each line that starts with it. */
    public List<List<String>> rows(String tag) {
        return out.lines()
                .filter(line -> line.startsWith(tag + " "))
                .map(line -> List.of(line.substring(tag.length() + 1).split(" ", -1)))
                .toList();
    }

    /** The rest of the first line that starts with the tag. */
    public Optional<String> value(String tag) {
        return rows(tag).stream()
                .findFirst()
                .map(fields -> String.join(" ", fields).strip())
                .filter(value -> !value.isEmpty());
    }

    /** Free text from a host travels as base64, so that it cannot pose as a row. */
    public static String decode(String base64) {
        return new String(Base64.getMimeDecoder().decode(base64), UTF_8);
    }
}
