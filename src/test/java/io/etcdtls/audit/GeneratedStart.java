package io.etcdtls.audit;

import io.etcdtls.deployment.Settings;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** One seeded way to start etcd: a sound member with a few settings changed, as flags, variables or a config file. */
record GeneratedStart(List<String> arguments, Map<String, String> variables, String config) {
    private static final String SUITE = "TLS_ECDHE_ECDSA_WITH_AES_128_GCM_SHA256";
    private static final String SWITCHES =
            "debug enable-pprof enable-v2 pre-vote strict-reconfig-check enable-grpc-gateway unsafe-no-fsync"
                    + " experimental-initial-corrupt-check experimental-enable-lease-checkpoint experimental-enable-lease-checkpoint-persist"
                    + " experimental-compact-hash-check-enabled enable-log-rotation socket-reuse-address memory-mlock no-such-setting";
    private static final String NUMBERS =
            "snapshot-count max-wals max-snapshots quota-backend-bytes max-request-bytes max-txn-ops auth-token-ttl"
                    + " backend-batch-limit max-concurrent-streams proxy-dial-timeout max-learners experimental-compaction-batch-limit";
    private static final String TIMES =
            "grpc-keepalive-interval grpc-keepalive-min-time backend-batch-interval raft-read-timeout"
                    + " experimental-watch-progress-notify-interval experimental-warning-apply-duration watch-progress-notify-interval";
    // C, P and X stand for the client, the peer and a spare port. Each row lists sound and unsound values.
    private static final String OTHERS = """
        heartbeat-interval | 50 | 200 | 201 | 0 | 100ms
        election-timeout | 500 | 499 | 50001 | 0 | 1s
        auto-compaction-mode | periodic | revision | Periodic | hourly
        auto-compaction-retention | 1 | 30m | 1d | 1.5h | -1 | 0
        initial-cluster-state | new | New | join
        initial-cluster-token | abc | 123 | yes
        log-level | warn | WARN | verbose | error
        logger | zap | capnslog | logrus
        log-outputs | stderr | default,stderr | stdout,stderr | out.log
        log-output | stdout | out.log
        log-format | json | text
        tls-min-version | TLS1.2 | TLS1.3 | TLS1.1 | 1.3
        tls-max-version | TLS1.2 | TLS1.3 | tls1.3
        cipher-suites | SUITE | SUITE, SUITE | TLS_AES_128_GCM_SHA256 | AES128-SHA | TLS_RSA_WITH_CHACHA20_POLY1305
        auth-token | simple | basic | simple,ttl | jwt
        proxy | off | no
        discovery-fallback | exit | stop
        discovery | https://discovery.example.test/1
        discovery-srv | example.test
        v2-deprecation | not-yet | write-only | never
        feature-gates | InitialCorruptCheck=true
        experimental-compact-hash-check-time | 1m | 0
        cors | * | http://a.example.test:80 | a.example.test
        metrics | basic | extensive | all
        version | 3.5.1
        name | a | b | 7
        listen-metrics-urls | http://127.0.0.1:X | http://127.0.0.1:C | http://0.0.0.0:P | http://127.0.0.2:C | https://127.0.0.1:X | http://a:X | 127.0.0.1:X
        listen-client-http-urls | http://127.0.0.1:X | http://127.0.0.1:C | http://localhost:C
        listen-client-urls | http://0.0.0.0:C | http://localhost:C | http://:C | http://127.0.0.1:C,http://127.0.0.1:C | http://0.0.0.0:C,http://127.0.0.1:C | http://127.0.0.1:C,http://localhost:C | http://127.0.0.1:C/ | http://127.0.0.1:C, | http://127.0.0.1:C,https://127.0.0.1:X | http://127.0.0.1:C,unix://s:0 | http://127.0.0.1:C,unix://s
        listen-peer-urls | http://0.0.0.0:P | http://127.0.0.1:C | http://a:P | http://127.0.0.1 | https://127.0.0.1:P | http://127.0.0.1:P,http://127.0.0.1:P | http://127.0.0.1:P,http://127.0.0.2:P
        advertise-client-urls | UNSET | http://a:C | http://:C | tcp://a:C
        initial-advertise-peer-urls | http://127.0.0.1:X | https://127.0.0.1:P | http://127.0.0.2:P | http://127.0.0.1:P,http://127.0.0.2:P
        initial-cluster | UNSET | b=http://127.0.0.1:P | a=https://127.0.0.1:P | http://127.0.0.1:P | a=http://127.0.0.1:P,b=http://127.0.0.1:P | a=127.0.0.1:P | a=http://127.0.0.1:P,
        """.replace("SUITE", SUITE);

    /**
     * @param port the client port; the two above it are used too
     * @param urlsAsFlags for a release that skips a malformed variable, and would then serve on another port
     */
    static GeneratedStart of(long seed, int port, boolean urlsAsFlags) {
        SplittableRandom random = new SplittableRandom(seed);
        Map<String, String> settings = new LinkedHashMap<>();
        settings.put("name", "a");
        settings.put("data-dir", "data");
        Stream.of("listen-client-urls", "advertise-client-urls")
                .forEach(key -> settings.put(key, "http://127.0.0.1:C"));
        Stream.of("listen-peer-urls", "initial-advertise-peer-urls")
                .forEach(key -> settings.put(key, "http://127.0.0.1:P"));
        settings.put("initial-cluster", "a=http://127.0.0.1:P");
        for (int changes = 1 + random.nextInt(2); changes > 0; changes--) {
            change(random, settings);
        }
        settings.values().removeIf("UNSET"::equals);
        settings.replaceAll((key, value) ->
                value.replace(":C", ":" + port).replace(":P", ":" + (port + 1)).replace(":X", ":" + (port + 2)));
        return random.nextInt(3) == 0 ? asFile(random, settings) : asFlagsAndVariables(random, settings, urlsAsFlags);
    }

    private static void change(SplittableRandom random, Map<String, String> settings) {
        switch (random.nextInt(8)) {
            case 0 ->
                settings.put(
                        pick(random, SWITCHES.split(" ")),
                        pick(random, "true", "True", "false", "1", "t", "yes", "off", "tRUE"));
            case 1 ->
                settings.put(
                        pick(random, NUMBERS.split(" ")),
                        pick(
                                random,
                                "2000000",
                                "0x200000",
                                "+2000000",
                                "2e6",
                                "2MB",
                                "2000000.5",
                                "2000000 ",
                                "08000000"));
            case 2 ->
                settings.put(
                        pick(random, TIMES.split(" ")),
                        pick(random, "10s", "1m30s", "1.5h", "0", "10000000000", "1d", "10 s"));
            default -> {
                List<String> row = List.of(pick(random, OTHERS.split("\n")).split(" \\| "));
                settings.put(row.get(0), row.get(1 + random.nextInt(row.size() - 1)));
            }
        }
    }

    private static GeneratedStart asFlagsAndVariables(
            SplittableRandom random, Map<String, String> settings, boolean urlsAsFlags) {
        List<String> arguments = new ArrayList<>();
        Map<String, String> variables = new TreeMap<>();
        settings.forEach((key, value) -> {
            int way = random.nextInt(urlsAsFlags && key.endsWith("-urls") ? 30 : 0, 60);
            if (way < 30 || key.equals("version")) {
                variables.put(Settings.variable(key), value);
                return;
            }
            arguments.addAll(
                    way < 52 ? List.of("--" + key + "=" + value) : List.of(way < 57 ? "--" + key : "-" + key, value));
            if (way == 30) {
                variables.put(Settings.variable(key), pick(random, "", value));
            }
        });
        return new GeneratedStart(arguments, variables, "");
    }

    private static GeneratedStart asFile(SplittableRandom random, Map<String, String> settings) {
        StringBuilder text = new StringBuilder();
        settings.forEach((key, value) -> {
            boolean list = key.matches("cipher-suites|log-outputs") ? random.nextInt(4) > 0 : random.nextInt(60) == 0;
            String quoted = "'" + value + "'";
            text.append(key)
                    .append(": ")
                    .append(
                            list
                                    ? "[" + quoted.replace(",", "','") + "]"
                                    : value.equals("*") || random.nextInt(3) == 0 ? quoted : value)
                    .append('\n');
        });
        List<String> arguments = new ArrayList<>(List.of("--config-file=etcd.yaml"));
        if (random.nextInt(10) == 0) {
            arguments.add(pick(
                    random,
                    "--snapshot-count=many",
                    "--no-such-flag=1",
                    "--heartbeat-interval=0",
                    "--listen-peer-urls=nowhere",
                    "--name"));
        }
        return new GeneratedStart(
                arguments, random.nextBoolean() ? Map.of("ETCD_SNAPSHOT_COUNT", "many") : Map.of(), text.toString());
    }

    private static String pick(SplittableRandom random, String... choices) {
        return choices[random.nextInt(choices.length)];
    }

    /** Writes it into a copy of a host, to be run in /srv. */
    HostCopy copy(Path root) {
        Stream<String> environment = variables.entrySet().stream()
                .map(entry -> "Environment=\"" + entry.getKey() + "=" + entry.getValue() + "\"");
        String start = arguments.stream()
                .map(word -> " \"" + word + "\"")
                .collect(Collectors.joining("", "ExecStart=/usr/bin/etcd", ""));
        HostCopy host = new HostCopy(root)
                .service(
                        HostCopy.UNIT,
                        Stream.concat(environment, Stream.of("WorkingDirectory=/srv", start))
                                .toArray(String[]::new))
                .put("/srv/etcd.yaml", config);
        host.local("/srv/data/member");
        return host;
    }
}
