package io.etcdtls.host;

import io.etcdtls.cluster.Url;
import java.io.IOException;

/** A place that connections start from: a host, or a container's network on it. */
public interface Dialer {
    Tunnel dial(Url url) throws IOException;
}
