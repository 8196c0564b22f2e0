package io.etcdtls.deployment;

import io.etcdtls.cluster.Feature;
import io.etcdtls.cluster.Version;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/** One setting as it is written. etcd parses it even where a later one, or a config file, overrides it. */
public record WrittenSetting(String key, Setting setting, Type type) {
    /** What YAML makes of the value. That of a flag or a variable is always text. */
    public enum Type {
        TEXT,
        BOOLEAN,
        NUMBER,
        LIST,
        SECTION,
        EMPTY
    }

    // YAML 1.1, as etcd's parser reads it.
    private static final Pattern BOOLEAN =
            Pattern.compile("[yYnN]|[Yy]es|YES|[Nn]o|NO|[Tt]rue|TRUE|[Ff]alse|FALSE|[Oo]n|ON|[Oo]ff|OFF");
    private static final Pattern NUMBER =
            Pattern.compile("[-+]?(0x[0-9a-fA-F_]+|0b[01_]+|(\\.\\d+|\\d[\\d_]*(\\.\\d*)?)([eE][-+]?\\d+)?)");

    static WrittenSetting text(String key, SourceText value, Setting.Layer layer) {
        return new WrittenSetting(key, new Setting(value.text(), layer, value.where()), Type.TEXT);
    }

    static WrittenSetting of(String key, Yaml node, String path) {
        String value = node.kind() == Yaml.Kind.LIST
                ? node.items().stream().map(Yaml::text).collect(Collectors.joining(","))
                : node.text();
        return new WrittenSetting(
                key, new Setting(value, Setting.Layer.CONFIG_FILE, path + ":" + node.line()), type(node));
    }

    private static Type type(Yaml node) {
        return switch (node.kind()) {
            case NULL -> Type.EMPTY;
            case MAPPING -> Type.SECTION;
            case LIST -> Type.LIST;
            case SCALAR ->
                node.quoted()
                        ? Type.TEXT
                        : BOOLEAN.matcher(node.text()).matches()
                                ? Type.BOOLEAN
                                : NUMBER.matcher(node.text()).matches() ? Type.NUMBER : Type.TEXT;
        };
    }

    /** With the type that this release's parser gives it. */
    public WrittenSetting readBy(Version release) {
        return type == Type.NUMBER
                        && release.has(Feature.EXPONENTS_NEED_A_SIGN)
                        && setting.value().matches("[-+]?\\d[\\d_.]*[eE]\\d+")
                ? new WrittenSetting(key, setting, Type.TEXT)
                : this;
    }

    /** Its name as the operator wrote it. */
    public String label() {
        return switch (setting.layer()) {
            case FLAG -> "--" + key;
            case VARIABLE -> Settings.variable(key);
            case CONFIG_FILE -> String.join(": ", ConfigFile.keys(key));
        };
    }

    /** Values may hold secrets. */
    @Override
    public String toString() {
        return label();
    }
}
