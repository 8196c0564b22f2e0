package io.etcdtls.deployment;

import io.etcdtls.cluster.Side;
import io.etcdtls.cluster.Url;
import io.etcdtls.cluster.Version;
import java.util.List;

/** A health check that restarts etcd when it fails. The kubelet's own cannot show a certificate. */
public record HealthProbe(String name, Url url, Protocol protocol, boolean canShowCertificate, String where) {
    public enum Protocol {
        TCP,
        HTTP,
        GRPC
    }

    public enum Outcome {
        PASSES,
        /** It passes for as long as the client port takes plaintext. */
        NEEDS_PLAINTEXT,
        NO_LISTENER,
        NO_CERTIFICATE;

        public boolean passes() {
            return this == PASSES || this == NEEDS_PLAINTEXT;
        }
    }

    /** How it fares with an etcd that has these settings. The audit and the edit that moves a probe both ask this. */
    public Outcome outcome(Settings settings, Version version) {
        boolean metrics = protocol != Protocol.GRPC && reaches(settings.urls("listen-metrics-urls"));
        List<Url> http = settings.urls("listen-client-http-urls");
        List<Url> clients = settings.listeners(Side.CLIENT);
        boolean reached = metrics
                || switch (protocol) {
                    case TCP -> reaches(clients) || reaches(http) || reaches(settings.listeners(Side.PEER));
                    case HTTP -> reaches(http.isEmpty() ? clients : http);
                    case GRPC -> reaches(clients);
                };
        if (!reached) {
            return Outcome.NO_LISTENER;
        }
        // An https metrics port has the client port's TLS settings.
        if (url.secure()) {
            return !canShowCertificate && settings.demandsCertificate(Side.CLIENT, version)
                    ? Outcome.NO_CERTIFICATE
                    : Outcome.PASSES;
        }
        return metrics || protocol == Protocol.TCP ? Outcome.PASSES : Outcome.NEEDS_PLAINTEXT;
    }

    private boolean reaches(List<Url> listeners) {
        return listeners.stream()
                .filter(listener ->
                        protocol == Protocol.TCP || listener.scheme().equals(url.scheme()))
                .anyMatch(listener ->
                        url.wildcard() ? listener.port() == url.port() && !listener.loopback() : listener.covers(url));
    }
}
