package io.etcdtls.deployment;

/** One etcd setting, with the layer and the place that it comes from. */
public record Setting(String value, Layer layer, String where) {
    public enum Layer {
        FLAG,
        VARIABLE,
        CONFIG_FILE
    }
}
