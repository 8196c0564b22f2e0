package io.etcdtls.deployment;

import java.util.Optional;

/** Whether certificates may be replaced where they lie, which takes neither an edit of settings nor a restart. */
public final class InPlaceSwap {
    private InPlaceSwap() {}

    /**
     * Throws where the files may be somebody else's to write. Whoever starts a container that we cannot control may put
     * its own back, while a plain or sandboxed service reads what the operator keeps on the host.
     */
    public static void require(Deployment deployment, Optional<EtcdProcess> process) throws NotInControl {
        boolean contained = deployment
                .configuration()
                .container()
                .map(container -> !container.label().startsWith("sandbox"))
                .orElse(deployment.command().isEmpty()
                        && process.filter(EtcdProcess::ownRoot).isPresent());
        if (contained) {
            deployment.requireControl();
        }
    }
}
