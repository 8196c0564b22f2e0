package io.etcdtls.lab;

import java.io.IOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Optional;
import java.util.stream.Stream;

/** A real kube-apiserver on a lab host, where it runs until the lab closes. Starting one changes the host's /etc. */
public final class ApiServer {
    static final String TOKENS = "/" + Kubeadm.PKI + "/tokens.csv";

    private static final Duration PATIENCE = Duration.ofMinutes(3);
    private static final String TOKEN = "lab-administrator";
    private static final String UNIT = """
            [Unit]
            Description=kube-apiserver

            [Service]
            ExecStart=/usr/bin/kube-apiserver --advertise-address=%s --cert-dir=/etc/kubernetes/pki \\
              --token-auth-file=%s --service-cluster-ip-range=10.96.0.0/24 \\
              --service-account-issuer=https://kubernetes.default.svc \\
              --service-account-key-file=/etc/kubernetes/pki/sa.key \\
              --service-account-signing-key-file=/etc/kubernetes/pki/sa.key \\
              %s
            Restart=always
            RestartSec=1
            """;

    private final Lab lab;
    private final int host;
    private final Path authority;
    private HttpClient client;

    private ApiServer(Lab lab, int host, String authority) {
        this.lab = lab;
        this.host = host;
        this.authority = lab.root(host).resolve(Kubeadm.PKI).resolve(authority);
        Io.write(lab.root(host).resolve(TOKENS.substring(1)), TOKEN + ",admin,admin,system:masters\n");
    }

    /** Starts kubeadm's own static pod on a KUBEADM host. It talks to that host's member. */
    public static ApiServer inStaticPod(Lab lab, int n) {
        ApiServer server = new ApiServer(lab, n, "ca.crt");
        Engine.buildImage(lab.root(n), "localhost/kube-apiserver:" + Cache.KUBERNETES, "kube-apiserver");
        lab.must(n, "ctr -n k8s.io images import /opt/images/kube-apiserver.tar");
        lab.must(n, Kubeadm.phases("control-plane apiserver"));
        return server;
    }

    /** Starts kube-apiserver.service on a host of any other layout. The flags must include --etcd-servers. */
    public static ApiServer inUnit(Lab lab, int n, String... flags) {
        Cache.requireKubernetes();
        ApiServer server = new ApiServer(lab, n, "apiserver.crt");
        Command.must("install", Cache.API_SERVER.toString(), lab.root(n) + "/usr/bin");
        Command.must(
                "openssl",
                "ecparam",
                "-genkey",
                "-noout",
                "-name",
                "prime256v1",
                "-out",
                lab.root(n).resolve(Kubeadm.PKI) + "/sa.key");
        Io.write(
                lab.root(n).resolve("etc/systemd/system/kube-apiserver.service"),
                UNIT.formatted(lab.address(n), TOKENS, String.join(" ", flags)));
        lab.must(n, "systemctl daemon-reload && systemctl start kube-apiserver");
        return server;
    }

    /** Waits until it serves requests and reaches etcd. */
    public ApiServer awaitReady() {
        if (!Poll.until(
                PATIENCE,
                () -> get("/readyz").isPresent()
                        && get("/api/v1/namespaces/default").isPresent())) {
            throw new AssertionError("The API server on m" + host + " is not ready:\n"
                    + lab.on(
                                    host,
                                    "journalctl -q -n 20 -u kube-apiserver -u kubelet; tail -n 20 /var/log/pods/*/kube-apiserver/*")
                            .out());
        }
        return this;
    }

    /** The process as the host numbers it, or 0 if it is stopped. */
    public long pid() {
        return Long.parseLong(
                lab.must(host, "pgrep --oldest -x kube-apiserver || echo 0").strip());
    }

    /** The body of a successful answer. */
    public Optional<String> get(String path) {
        return send(request(path).timeout(Duration.ofSeconds(15)), HttpResponse.BodyHandlers.ofString());
    }

    /** Whether the object was acknowledged. If not, the outcome is unknown. */
    public boolean create(String path, String json) {
        HttpRequest.Builder post = request(path)
                .timeout(Duration.ofSeconds(2))
                .header("Content-Type", "application/json")
                .POST(HttpRequest.BodyPublishers.ofString(json));
        return send(post, HttpResponse.BodyHandlers.ofString()).isPresent();
    }

    /** The lines of an answer as they arrive, such as the events of a path with "?watch=true". */
    public Stream<String> stream(String path) {
        return send(request(path), HttpResponse.BodyHandlers.ofLines())
                .orElseThrow(() -> new AssertionError("The API server on m" + host + " refuses " + path));
    }

    private HttpRequest.Builder request(String path) {
        return HttpRequest.newBuilder(URI.create("https://" + lab.address(host) + ":6443" + path))
                .header("Authorization", "Bearer " + TOKEN);
    }

    private <T> Optional<T> send(HttpRequest.Builder request, HttpResponse.BodyHandler<T> body) {
        return client().flatMap(http -> Io.unchecked(() -> {
            try {
                HttpResponse<T> response = http.send(request.build(), body);
                return response.statusCode() / 100 == 2 ? Optional.of(response.body()) : Optional.empty();
            } catch (IOException e) {
                return Optional.empty();
            }
        }));
    }

    /** Empty until the server has written its certificate. */
    private synchronized Optional<HttpClient> client() {
        if (client == null) {
            client = ClientTls.anonymous(authority)
                    .map(tls -> HttpClient.newBuilder()
                            .version(HttpClient.Version.HTTP_1_1)
                            .sslContext(tls)
                            .build())
                    .orElse(null);
        }
        return Optional.ofNullable(client);
    }
}
