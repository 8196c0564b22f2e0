package io.etcdtls.deployment.container;

import io.etcdtls.cluster.Blob;
import io.etcdtls.deployment.NotInControl;
import io.etcdtls.deployment.SettingsChange;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** Where the command that makes a container is written, and so how it is changed. */
public interface ContainerSource {
    /** As {@link Deployment#edits}. */
    List<Map<String, Blob>> edits(ContainerInUnit member, SettingsChange change) throws NotInControl;

    /** As {@link Deployment#editedFiles}. */
    List<String> editedFiles(ContainerInUnit member, String folder);

    /** The file that a generator makes the unit from, if one does. */
    default Optional<String> generatedFrom() {
        return Optional.empty();
    }
}
