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
        List<String> errors = new ArrayList<>();
        for (JsonNode finding :
                Io.unchecked(() -> new ObjectMapper().readTree(audit.out())).required("findings")) {
            if (finding.required("severity").asText().equals("error")) {
                errors.add((finding.required("id").asText() + " "
                                + finding.path("member").asText(""))
                        .strip());
            }
        }
        return errors;
    }
}
