package io.etcdtls.survey;

import io.etcdtls.cluster.Addresses;
import io.etcdtls.cluster.Failure;
import io.etcdtls.cluster.Feature;
import io.etcdtls.cluster.Side;
import io.etcdtls.cluster.Version;
import io.etcdtls.deployment.ClientProgram;
import io.etcdtls.deployment.Dependent;
import io.etcdtls.deployment.Deployments;
import io.etcdtls.deployment.EtcdProcess;
import io.etcdtls.deployment.HostSpecifiers;
import io.etcdtls.deployment.Settings;
import io.etcdtls.etcd.Probes;
import io.etcdtls.host.Host;
import io.etcdtls.host.NetworkNamespace;
import io.etcdtls.host.Output;
import io.etcdtls.host.Parallel;
import io.etcdtls.host.RemoteFiles;
import io.etcdtls.host.Script;
import io.etcdtls.pki.Credentials;
import io.etcdtls.pki.GoRelease;
import io.etcdtls.pki.Pair;
import java.io.IOException;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.concurrent.CompletableFuture;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Asks a live host for its facts. */
final class HostQuestions {
    private HostQuestions() {}

    static HostFacts general(LiveMember member, List<String> peerHosts, boolean serving) throws IOException {
        Settings settings = member.runtime().settings();
        Optional<EtcdProcess> process = member.runtime().process();
        CompletableFuture<Boolean> gateway = Parallel.start(() -> serving && gatewayAnswers(member));
        // The binary is asked only when the member cannot be, and only the one that the unit names.
        String binary =
                member.version().isPresent() ? "" : member.deployment().binary().orElse("");
        String data = process.map(running -> running.hostPath(settings.dataFolder()))
                .orElseGet(() -> member.deployment().hostPath(settings.dataFolder()));
        // The files that only the planner needs are read in the same script, which saves a round trip.
        List<String> unread =
                member.files().unread(SurveyedPaths.of(member.name(), member.deployment(), member.runtime(), ""));
        Output output = member.host()
                .run(new Script()
                        .then(RemoteFiles.script(unread))
                        .then(member.deployment().dependents())
                        .then(Storage.script(member.deployment(), member.runtime()))
                        .then(Script.resource(
                                HostQuestions.class,
                                "ports.sh",
                                process.map(running -> Integer.toString(running.pid()))
                                        .orElse("self")))
                        .then(Script.resource(
                                HostQuestions.class,
                                "facts.sh",
                                data,
                                member.deployment().user(),
                                binary,
                                member.network().isPresent() ? List.of() : peerHosts))
                        .then(HostAddresses.script())
                        .then(ClientProgram.candidates())
                        .then(LoadedCas.script(member.stateFolder()))
                        .then(MemberLog.read(member, settings, Optional.empty())));
        member.files().absorb(unread, output);
        member.learn(output.value("version").flatMap(Version::find).or(member.deployment()::version));
        Map<String, String> sources = new TreeMap<>();
        output.rows("source").stream()
                .filter(row -> row.size() == 2 && Addresses.literal(row.get(1)).isPresent())
                .forEach(row -> sources.put(row.get(0), Addresses.canonical(row.get(1))));
        return new HostFacts(
                clock(output).orElseGet(Instant::now),
                process.map(EtcdProcess::owner).or(() -> output.value("owner")).orElse(""),
                output.value("free").filter(blocks -> blocks.matches("\\d+")).stream()
                        .mapToLong(blocks -> Long.parseLong(blocks) * 1024)
                        .findFirst(),
                sources,
                Map.of(),
                Set.of(),
                missingTools(output),
                MemberLog.lines(output),
                Dependent.parse(output),
                Parallel.await(gateway),
                GoRelease.NEWEST,
                hostNames(output),
                Storage.parse(output),
                output.rows("port").stream()
                        .map(row -> row.get(0))
                        .filter(port -> port.matches("[0-9A-F]{4}"))
                        .map(port -> Integer.parseInt(port, 16))
                        .collect(Collectors.toSet()),
                LoadedCas.read(output),
                HostAddresses.parse(output),
                clients(member, output));
    }

    /** The host's names that a certificate can carry. A resolver's answer counts if it completes the kernel's name, and is no alias. */
    static List<String> hostNames(Output output) {
        String name = Addresses.canonical(output.value("hostname").orElse(""));
        return Stream.concat(
                        Stream.of(name),
                        output
                                .value("fullname")
                                .map(Addresses::canonical)
                                .filter(full -> full.startsWith(name + "."))
                                .stream())
                .filter(host -> host.matches("(?!localhost(\\.|$))[a-z0-9][a-z0-9-]{0,62}(\\.[a-z0-9][a-z0-9-]{0,62})*")
                        && Addresses.literal(host).isEmpty())
                .toList();
    }

    private static List<String> missingTools(Output output) {
        return output.rows("missing").stream().map(row -> row.get(0)).toList();
    }

    private static List<ClientProgram> clients(LiveMember member, Output output) {
        List<String> names =
                output.rows("client").stream().map(row -> String.join(" ", row)).toList();
        return names.isEmpty()
                ? List.of()
                : Deployments.clients(HostSpecifiers.over(member.files(), output), names::contains);
    }

    private static Optional<Instant> clock(Output output) {
        return output.value("clock").map(seconds -> Instant.ofEpochSecond(Long.parseLong(seconds)));
    }

    /** An outside CA may have signed since the clock was read, and need not backdate. */
    private static boolean signedSince(Instant clock, Survey survey, Supply brought) {
        return survey.readable().stream()
                        .flatMap(node -> Arrays.stream(Side.values())
                                .flatMap(side -> brought.orPresent(node, side).pair().stream()))
                        .flatMap(pair -> pair.chain().stream())
                        .anyMatch(certificate -> certificate.notBefore().isAfter(clock))
                || brought.client()
                        .flatMap(Pair::leaf)
                        .filter(leaf -> leaf.notBefore().isAfter(clock))
                        .isPresent();
    }

    private static boolean gatewayAnswers(LiveMember member) {
        try {
            Version version = member.version().orElse(Node.ASSUMED);
            return version.has(Feature.GRPC) && Probes.gateway(member.httpEndpoint(), version, member.deadline());
        } catch (IOException e) {
            return false;
        }
    }

    /** Usually there is nothing to ask, and then no round trip is made. */
    static Node aboutCertificates(LiveMember member, Node node, Survey survey, Supply brought, String tlsFolder) {
        Set<String> lookups = new TreeSet<>();
        for (Node dialler : survey.readable()) {
            brought.orPresent(dialler, Side.PEER).chain().stream()
                    .limit(1)
                    .forEach(leaf -> dialler.facts().sources().values().stream()
                            .filter(source -> !leaf.isFor(source))
                            .forEach(source -> {
                                lookups.add(source);
                                leaf.dnsNames().stream()
                                        .filter(name -> name.matches("\\w[\\w.-]*"))
                                        .limit(20)
                                        .forEach(lookups::add);
                            }));
        }
        List<String> paths =
                new ArrayList<>(node.deployment().openedOnHost(node.settings().tlsPaths()));

        for (Side side : brought.onHosts() ? Side.values() : new Side[0]) {
            Credentials files = brought.of(node.name(), side);
            files.pair()
                    .ifPresent(pair -> paths.addAll(
                            List.of(pair.certificate().where(), pair.key().where())));
            files.trust().ifPresent(file -> paths.add(file.where()));
        }
        Script script = new Script();
        lookups.forEach(query -> script.add(
                "echo lookup {} $(timeout 3 {} getent "
                        + (Addresses.literal(query).isPresent() ? "hosts" : "ahosts") + " {})",
                query,
                member.network().map(NetworkNamespace::enter).orElse(List.of()),
                query));
        if (!paths.isEmpty() && !node.facts().owner().isEmpty()) {
            script.then(Script.resource(
                    HostQuestions.class,
                    "readable.sh",
                    node.facts().owner(),
                    node.runtime().process().map(EtcdProcess::pid).orElse(0),
                    paths));
        }
        if (signedSince(node.facts().clock(), survey, brought)) {
            script.add("echo clock $(date +%s)");
        }

        List<String> unread =
                member.files().unread(SurveyedPaths.of(node.name(), node.deployment(), node.runtime(), tlsFolder));
        if (!unread.isEmpty()) {
            script.then(RemoteFiles.script(unread));
        }
        try {
            Output output = script.text().isEmpty()
                    ? new Output(0, "", "")
                    : member.host().run(script, Host.SCRIPT_DEADLINE.plusSeconds(3L * lookups.size()));
            member.files().absorb(unread, output);
            Map<String, List<String>> answers = new HashMap<>();
            output.rows("lookup")
                    .forEach(row -> answers.put(
                            row.get(0),
                            row.stream().skip(1).map(Addresses::canonical).toList()));
            HostFacts facts = node.facts()
                    .with(
                            clock(output).orElse(node.facts().clock()),
                            missingTools(output),
                            answers,
                            output.rows("unreadable").stream()
                                    .map(row -> paths.get(Integer.parseInt(row.get(0))))
                                    .collect(Collectors.toSet()),
                            goRelease(member, survey, brought).in(member.version()));
            return node.with(facts).reading(member.files(), tlsFolder);
        } catch (IOException e) {
            throw Failure.refused(
                    node.location().host(),
                    "The host stopped answering: " + Failure.reason(e) + ".",
                    "Check the connection, and try again.");
        }
    }

    /** /metrics is large, so it is read only for a certificate that Go releases disagree about. */
    private static GoRelease goRelease(LiveMember member, Survey survey, Supply brought) {
        boolean matters = survey.readable().stream()
                .flatMap(node -> Arrays.stream(Side.values()).map(side -> brought.orPresent(node, side)))
                .anyMatch(files -> !files.chain().isEmpty()
                        && GoRelease.mattersFor(Stream.concat(files.chain().stream(), files.authorities().stream())
                                .toList()));
        try {
            String metrics = matters
                    ? member.httpEndpoint().get("/metrics", member.deadline()).body()
                    : "";
            return Pattern.compile("(?:server_go_version|go_info\\{version)=\"go1\\.(\\d{1,3})")
                    .matcher(metrics)
                    .results()
                    .findFirst()
                    .map(found -> new GoRelease(Integer.parseInt(found.group(1)), true))
                    .orElse(GoRelease.NEWEST);
        } catch (IOException e) {
            return GoRelease.NEWEST;
        }
    }
}
