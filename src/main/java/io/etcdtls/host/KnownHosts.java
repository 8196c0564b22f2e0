package io.etcdtls.host;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import com.hierynomus.sshj.transport.verification.KnownHostMatchers;
import io.etcdtls.cluster.Failure;
import io.etcdtls.cluster.Transport;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import net.schmizz.sshj.common.KeyType;
import org.apache.commons.text.StringTokenizer;
import org.apache.commons.text.matcher.StringMatcherFactory;

/** The lines of known_hosts, and of KnownHostsCommand, that apply to one name. */
record KnownHosts(List<Entry> entries) {
    static final String AUTHORITY = "@cert-authority";
    static final String REVOKED = "@revoked";

    /** @param marker empty for a host's own key */
    record Entry(String marker, String type, String base64) {}

    /** @param purpose ORDER, HOSTNAME or ADDRESS, which the command is told */
    static KnownHosts of(SshTarget target, String name, String purpose, Optional<SshKey> shown) throws IOException {
        List<String> lines = new ArrayList<>();
        for (String option : List.of("userknownhostsfile", "globalknownhostsfile")) {
            for (Path file : target.paths(option)) {
                if (Files.isRegularFile(file) && Files.isReadable(file)) {
                    lines.addAll(Files.readAllLines(file, ISO_8859_1));
                }
            }
        }
        if (target.option("knownhostscommand").isPresent()) {
            lines.addAll(ask(
                    target,
                    Map.of(
                            'H',
                            name,
                            'I',
                            purpose,
                            't',
                            shown.map(key -> key.type().toString()).orElse("NONE"),
                            'f',
                            shown.map(SshKey::fingerprint).orElse("NONE"),
                            'K',
                            shown.map(key -> key.encoded().base64()).orElse("NONE"))));
        }
        List<Entry> entries = new ArrayList<>();
        for (String line : lines) {
            List<String> fields = List.of(line.strip().split("\\s+"));
            int first = fields.get(0).startsWith("@") ? 1 : 0;
            if (fields.size() >= first + 3 && !fields.get(0).startsWith("#") && applies(fields.get(first), name)) {
                entries.add(new Entry(first == 0 ? "" : fields.get(0), fields.get(first + 1), fields.get(first + 2)));
            }
        }
        return new KnownHosts(entries);
    }

    /** As ssh runs it: split into words first, and with no shell. */
    private static List<String> ask(SshTarget target, Map<Character, String> tokens) {
        StringTokenizer words = new StringTokenizer(
                        target.option("knownhostscommand").orElseThrow())
                .setQuoteMatcher(StringMatcherFactory.INSTANCE.quoteMatcher());
        try {
            return SshTools.run(
                            words.getTokenList().stream()
                                    .map(word -> target.expand(word, tokens))
                                    .toList(),
                            "")
                    .checked()
                    .lines()
                    .toList();
        } catch (IOException e) {
            throw Failure.refused(
                    target.alias(),
                    "KnownHostsCommand failed: " + Failure.reason(e) + ".",
                    "Correct it. " + Transport.advice(target.alias()));
        }
    }

    /** A negated pattern rules the line out. sshj's own list would take "*,!m1" as a match for m1. */
    private static boolean applies(String patterns, String name) {
        boolean matched = false;
        for (String pattern : patterns.split(",")) {
            boolean negated = pattern.startsWith("!");
            if (matches(negated ? pattern.substring(1) : pattern, name)) {
                if (negated) {
                    return false;
                }
                matched = true;
            }
        }
        return matched;
    }

    private static boolean matches(String pattern, String name) {
        try {
            return pattern.startsWith("|")
                    ? KnownHostMatchers.createMatcher(pattern).match(name)
                    : KeyType.CertUtils.matchPattern(name, pattern.toLowerCase(Locale.ROOT));
        } catch (IOException e) {
            // ssh skips a damaged line too.
            return false;
        }
    }

    boolean has(String marker, SshKey key) {
        return entries.contains(
                new Entry(marker, key.type().toString(), key.encoded().base64()));
    }

    List<String> types(String marker) {
        return entries.stream()
                .filter(entry -> entry.marker.equals(marker))
                .map(Entry::type)
                .toList();
    }
}
