package io.etcdtls.deployment.audited;

import io.etcdtls.deployment.ArgumentsFiles;
import io.etcdtls.deployment.CommandTracer;
import io.etcdtls.deployment.ConfigProblem;
import io.etcdtls.deployment.Deployment;
import io.etcdtls.deployment.DeploymentKind;
import io.etcdtls.deployment.SourceText;
import io.etcdtls.deployment.StartCommand;
import io.etcdtls.deployment.StartedBy;
import io.etcdtls.host.HostFiles;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.UnaryOperator;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Finds the programs of supervisord that start etcd. */
public final class SupervisordKind implements DeploymentKind {
    private static final List<String> USUAL =
            List.of("/etc/supervisord.conf", "/etc/supervisor/supervisord.conf", "/usr/local/etc/supervisord.conf");
    private static final List<String> STARTERS = Stream.of(
                    "/etc/systemd/system/%s.service",
                    "/usr/lib/systemd/system/%s.service", "/lib/systemd/system/%s.service", "/etc/init.d/%s")
            .flatMap(path -> Stream.of(path.replace("%s", "supervisord"), path.replace("%s", "supervisor")))
            .toList();
    private static final Pattern CONFIG_OPTION =
            Pattern.compile("[\\s\"](?:-c|--configuration)[= ]\\s*+(/[^\\s\"']++)");
    private static final Pattern VARIABLE = Pattern.compile("(\\w++)\\s*+=\\s*+(\"[^\"]*+\"|'[^']*+'|[^,\\s]*+)");

    @Override
    public List<Deployment> findWithoutUnit(HostFiles files) {
        files.prefetch(Stream.concat(STARTERS.stream(), USUAL.stream()).toList());
        Stream<String> named = STARTERS.stream()
                .flatMap(path ->
                        CONFIG_OPTION.matcher(files.get(path).content().text()).results())
                .map(option -> option.group(1));
        return Stream.concat(named, USUAL.stream())
                .filter(path -> files.get(path).content().text().contains("[supervisord]"))
                .limit(1)
                .flatMap(path -> programs(path, files))
                .toList();
    }

    private static Stream<Deployment> programs(String path, HostFiles files) {
        SupervisordConfig config = new SupervisordConfig(path, files);
        return config.programs().stream()
                .flatMap(section -> IntStream.range(0, number(config.get(section, "numprocs"), 1))
                        .mapToObj(i ->
                                read(path, section, number(config.get(section, "numprocs_start"), 0) + i, files)));
    }

    private static int number(SourceText value, int otherwise) {
        return value.text().matches("\\d{1,2}") ? Integer.parseInt(value.text()) : otherwise;
    }

    private static Deployment read(String path, String section, int number, HostFiles files) {
        CommandTracer tracer = new CommandTracer(files);
        SupervisordConfig config = new SupervisordConfig(path, tracer.files());
        String program = section.substring("program:".length());
        String group = config.group(program);
        Map<String, String> values = new HashMap<>(
                Map.of("program_name", program, "group_name", group, "process_num", String.valueOf(number)));
        Map<String, SourceText> variables = new HashMap<>();
        for (String layer : List.of("supervisord", section)) {
            SourceText line = config.get(layer, "environment");
            String text = SupervisordConfig.expand(line.text(), values);
            VARIABLE.matcher(text)
                    .results()
                    .forEach(pair ->
                            variables.put(pair.group(1), line.with(pair.group(2).replaceAll("^[\"']|[\"']$", ""))));
            variables.forEach((name, value) -> values.put("ENV_" + name, value.text()));
            if (VARIABLE.matcher(text).replaceAll("").contains("://")) {
                tracer.report(ConfigProblem.malformed(
                        line.where(),
                        "supervisord cannot use this line: a comma outside quotes ends a value.",
                        "Put each list of URLs in quotes."));
            }
        }
        UnaryOperator<String> setting =
                key -> SupervisordConfig.expand(config.get(section, key).text(), values)
                        .strip();
        tracer.changeTo(config.get("supervisord", "directory").text());
        tracer.changeTo(setting.apply("directory"));
        tracer.runAs(setting.apply("user"));
        SourceText command = config.get(section, "command");
        List<SourceText> words = command.each(ArgumentsFiles.split(setting.apply("command")));
        Optional<StartCommand> etcd = AuditedOnly.follow(tracer, new StartCommand(words, variables));
        String process = setting.apply("process_name").isEmpty() ? program : setting.apply("process_name");
        return new AuditedOnly(
                "supervisord program " + program,
                command.file(),
                tracer.user(),
                StartedBy.UNKNOWN,
                tracer.configuration(etcd),
                AuditedOnly.needsRestartCommand(
                        "supervisord",
                        "supervisorctl -c " + path + " restart " + (group.equals(process) ? "" : group + ":")
                                + process),
                other -> read(path, section, number, other));
    }
}
