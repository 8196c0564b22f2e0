package io.etcdtls.deployment.compose;

import io.etcdtls.deployment.Expansion;
import io.etcdtls.deployment.Yaml;

/**
 * One Compose file.
 *
 * @param folder where its relative paths start
 */
record Document(String path, String folder, String text, Yaml root) {
    /** One file's say about a service. Later ones are merged over earlier ones. */
    record Layer(Document file, Yaml service) {}

    Yaml service(String name) {
        return root.at("services", name);
    }

    boolean mentions(String service) {
        return root.at("services").fields().containsKey(service);
    }

    String where(Yaml node) {
        return path + ":" + node.line();
    }

    /** The value as it is written, with any tag or alias. */
    String source(Yaml node) {
        return node.source(text);
    }

    /** A value on one line, with its aliases written out and its variables left alone. */
    static String flow(Yaml node) {
        StringBuilder text = new StringBuilder();
        flow(node, text);
        return text.toString();
    }

    private static void flow(Yaml node, StringBuilder text) {
        Expansion.requireBounded(text);
        switch (node.kind()) {
            case NULL -> text.append("null");
            case SCALAR -> text.append(Yaml.quote(node.text()));
            case LIST, MAPPING -> {
                int start =
                        text.append(node.kind() == Yaml.Kind.LIST ? '[' : '{').length();
                node.items().forEach(item -> flow(item, text.append(text.length() > start ? ", " : "")));
                node.fields()
                        .forEach((key, value) -> flow(
                                value,
                                text.append(text.length() > start ? ", " : "")
                                        .append(Yaml.quote(key))
                                        .append(": ")));
                text.append(node.kind() == Yaml.Kind.LIST ? ']' : '}');
            }
        }
    }
}
