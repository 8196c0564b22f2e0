package io.etcdtls.planfile;

import io.etcdtls.cluster.Url;
import io.etcdtls.deployment.KnownSettings;
import io.etcdtls.deployment.Yaml;
import io.etcdtls.tls.Policy;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Stream;

/** Reads a plan's "settings". Whether a release takes a value is for the audit to say. */
final class PlanSettings {
    private PlanSettings() {}

    static Map<String, String> read(PlanSection plan) {
        Map<String, Yaml> written = plan.at("settings").fields();
        written.forEach((key, value) -> {
            if (KnownSettings.names().contains(key) && !Policy.KEYS.contains(key)) {
                throw plan.invalid(
                        value,
                        key + " is not one of the TLS and metrics settings that a plan takes: "
                                + String.join(", ", Policy.KEYS) + ".",
                        key.matches(".*(-file|-urls|cert-auth|auto-tls)") && !key.equals("config-file")
                                ? "Remove it. Certificates, listeners and revocation follow from the rest of the plan: see docs/plan.md."
                                : "Set it in the members' own files, and apply that with etcdtls restart.");
            }
        });
        PlanSection section = plan.section("settings", Policy.KEYS);
        Map<String, String> settings = new TreeMap<>();
        written.keySet().forEach(key -> settings.put(key, value(section, key)));
        return Collections.unmodifiableMap(settings);
    }

    private static String value(PlanSection section, String key) {
        Yaml node = section.at(key);
        List<Yaml> parts = node.kind() == Yaml.Kind.LIST ? node.items() : List.of(node);
        // A line that was left unfinished must not take a restriction away.
        if (parts.stream().anyMatch(part -> part.kind() != Yaml.Kind.SCALAR)) {
            throw section.invalid(
                    key,
                    "\"" + key + "\" takes a value, or a list of values.",
                    "Give it one. To remove the setting from the members, write \"\".");
        }
        if (parts.isEmpty() || (node.kind() == Yaml.Kind.SCALAR && node.text().isEmpty())) {
            return "";
        }
        List<String> items = parts.stream()
                .flatMap(part -> Stream.of(part.text().split(",", -1)))
                .map(String::strip)
                .distinct()
                .toList();
        items.forEach(item -> requireSound(section, key, item));
        String value = String.join(",", items);
        if (key.equals("metrics") && !value.matches("basic|extensive")) {
            throw section.invalid(key, "\"" + value + "\" is not a level of metrics.", "Use basic or extensive.");
        }
        return value;
    }

    private static void requireSound(PlanSection section, String key, String item) {
        if (key.equals(Policy.METRICS_URLS)) {
            try {
                Url.parse(item.replace("{address}", "localhost"));
            } catch (IllegalArgumentException e) {
                throw section.invalid(
                        key,
                        "\"" + item + "\" is not a URL to listen on.",
                        "Write it as http://{address}:2381, with no path.");
            }
        } else if (!item.matches("[\\p{L}\\p{N}_ .:@*/=+-]+")) {
            throw section.invalid(
                    key,
                    "\"" + key + "\" has an item that is empty, or has a character that no version, suite or name has.",
                    "Use letters, digits, spaces and _.:@*/=+- only. {address} works only in " + Policy.METRICS_URLS
                            + ".");
        }
    }
}
