package io.etcdtls.deployment;

import java.util.List;
import java.util.Map;

/**
 * What a deployment is asked to give etcd.
 *
 * @param settings the flags or variables to set, where an empty value removes one; none if etcd reads a config file
 * @param result every setting, as it has to be afterwards
 * @param mounts host folders that a container has yet to see, read-only and at the same path
 * @param folder the member's own folder on the host
 */
public record SettingsChange(Map<String, String> settings, Settings result, List<String> mounts, String folder) {}
