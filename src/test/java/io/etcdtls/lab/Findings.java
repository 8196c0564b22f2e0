package io.etcdtls.lab;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import java.util.ArrayList;
import java.util.List;

/** Reads an audit's JSON. */
public final class Findings {
    private Findings() {}

    /** Each error as its id and member, such as "cert-san m2". */
    public static List<String> errors(Result audit) {
        return of(audit, "error");
    }

    /** The same for findings of every severity. */
    public static List<String> all(Result audit) {
        return of(audit, ".*");
    }

    private static List<String> of(Result audit, String severities) {
        List<String> found = new ArrayList<>();
        for (JsonNode finding :
                Io.unchecked(() -> new ObjectMapper().readTree(audit.out())).required("findings")) {
            if (finding.required("severity").asText().matches(severities)) {
                found.add((finding.required("id").asText() + " "
                                + finding.path("member").asText(""))
                        .strip());
            }
        }
        return found;
    }
}
