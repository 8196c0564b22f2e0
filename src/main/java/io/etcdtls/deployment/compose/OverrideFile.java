package io.etcdtls.deployment.compose;

import io.etcdtls.cluster.Blob;
import io.etcdtls.deployment.ConfigProblem;
import io.etcdtls.deployment.OwnFile;
import io.etcdtls.deployment.SourceText;
import io.etcdtls.deployment.Yaml;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The override file that we write. It notes what each of its variables hides, so that a later edit there is noticed. */
final class OverrideFile {
    static final String HEADING =
            "# Written by etcdtls. Compose loads this file by itself, but not when it is given -f.\n";

    private OverrideFile() {}

    /** Compose 1 demands the same version of every file. */
    static String empty(Document main) {
        String version = main.root().at("version").text();
        return HEADING + (version.isEmpty() ? "" : "version: " + Yaml.quote(version) + "\n") + "services:\n";
    }

    /** The text, with a note for a variable that it sets for the first time. Another's file gets none. */
    static String noting(String text, String variable, Definition service) {
        return !text.startsWith(HEADING) || text.contains(note(variable))
                ? text
                : HEADING + note(variable) + digest(beneath(service).get(variable)) + "\n"
                        + text.substring(HEADING.length());
    }

    static List<ConfigProblem> hiddenEdits(Definition service) {
        List<ConfigProblem> problems = new ArrayList<>();
        Map<String, SourceText> winning = service.environment();
        for (Document.Layer layer : service.layers()) {
            Document file = layer.file();
            if (!isOurs(file)) {
                continue;
            }
            beneath(service).forEach((name, theirs) -> {
                if (file.text().contains(note(name))
                        && !file.text().contains(note(name) + digest(theirs))
                        && !winning.getOrDefault(name, theirs).text().equals(theirs.text())) {
                    problems.add(OwnFile.masked(name, theirs, file.path(), "file and remove the override file"));
                }
            });
        }
        return problems;
    }

    private static boolean isOurs(Document file) {
        return file.text().startsWith(HEADING);
    }

    private static Map<String, SourceText> beneath(Definition service) {
        return new Definition(
                        service.project(),
                        service.layers().stream()
                                .filter(layer -> !isOurs(layer.file()))
                                .toList())
                .environment();
    }

    private static String note(String variable) {
        return "# hides " + variable + " ";
    }

    private static String digest(@Nullable SourceText value) {
        return Blob.of(value == null ? "" : value.text()).sha256().substring(0, 8);
    }
}
