package io.etcdtls.deployment.pod;

import io.etcdtls.deployment.Yaml;
import java.util.List;
import java.util.stream.Stream;

/**
 * The pod that a manifest defines.
 *
 * @param index which of its containers is etcd's
 */
record Pod(Yaml root, int index) {
    static Pod parse(String text, int index) throws Yaml.Malformed {
        return new Pod(Yaml.parse(text), index);
    }

    String namespace() {
        String named = root.at("metadata", "namespace").text();
        return named.isEmpty() ? "default" : named;
    }

    String name() {
        return root.at("metadata", "name").text();
    }

    Yaml spec() {
        return root.at("spec");
    }

    Yaml container() {
        return spec().at("containers").items().stream().skip(index).findFirst().orElse(Yaml.NOTHING);
    }

    /** The way to a value of etcd's container, for {@link YamlEdit}. */
    List<String> path(String... keys) {
        return Stream.concat(Stream.of("spec", "containers", String.valueOf(index)), Stream.of(keys))
                .toList();
    }

    boolean hostNetwork() {
        return spec().at("hostNetwork").text().matches("(?i)true|yes|on");
    }

    /** The container's own word beats the pod's. */
    String security(String key) {
        String own = container().at("securityContext", key).text();
        return own.isEmpty() ? spec().at("securityContext", key).text() : own;
    }
}
