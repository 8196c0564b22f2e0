package io.etcdtls.deployment;

import io.etcdtls.cluster.Side;
import io.etcdtls.cluster.Url;
import io.etcdtls.cluster.Version;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/** One address that a health check dials. The kubelet's own cannot show a certificate. */
public record HealthProbe(String name, Url url, Protocol protocol, boolean canShowCertificate, String where) {
    private static final Pattern URL =
            Pattern.compile("(https?://)?(\\[[\\p{XDigit}:.]+]|[\\w.\uFFFD-]+):(\\d{2,5})\\b");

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

    /** What a command dials, as far as its words show it. */
    public static List<HealthProbe> ofCommand(
            String name, String command, Map<String, SourceText> variables, String where) {
        String line = command;
        boolean etcdctl = line.contains("etcdctl");
        if (etcdctl) {
            line += variables.entrySet().stream()
                    .filter(variable -> variable.getKey().startsWith("ETCDCTL_"))
                    .map(variable ->
                            " " + variable.getKey() + "=" + variable.getValue().text())
                    .collect(Collectors.joining());
        }
        boolean certificate = line.matches("(?s).*(--cert| -E |ETCDCTL_CERT).*");
        String scheme = certificate || line.matches("(?s).*(--ca(cert|-file)|ETCDCTL_CA).*") ? "https" : "http";
        List<Url> urls = URL.matcher(line)
                .results()
                .filter(found -> etcdctl || found.group(1) != null || command.matches("(?s).*\\b(curl|wget)\\b.*"))
                .map(found -> new Url(
                        found.group(1) == null ? scheme : found.group(1).replace("://", ""),
                        found.group(2).replaceAll("[\\[\\]]|.*\uFFFD.*", ""),
                        Integer.parseInt(found.group(3))))
                .toList();
        if (urls.isEmpty() && etcdctl && !line.matches("(?s).*(--endpoint|_ENDPOINT).*")) {
            urls = List.of(new Url(scheme, "127.0.0.1", 2379));
        }
        return urls.stream()
                .map(url -> new HealthProbe(name, url, etcdctl ? Protocol.GRPC : Protocol.HTTP, certificate, where))
                .toList();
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
