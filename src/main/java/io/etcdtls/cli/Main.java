package io.etcdtls.cli;

import static java.util.Objects.requireNonNull;

import io.etcdtls.lifecycle.Exit;
import io.etcdtls.lifecycle.WarmUp;
import io.etcdtls.report.Outputs;
import java.time.Duration;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.Predicate;
import java.util.function.Supplier;
import picocli.CommandLine;
import picocli.CommandLine.Command;

/** The etcdtls command. */
@Command(
        name = "etcdtls",
        header = "Moves a running etcd cluster from HTTP to mutual TLS, and keeps it there.",
        footer = {"  etcdtls demo", "  etcdtls audit --host m1", "  etcdtls migrate --host m1"})
public final class Main {
    private static final Map<String, Supplier<Object>> COMMANDS = new LinkedHashMap<>();

    static {
        COMMANDS.put("demo", DemoCommand::new);
        COMMANDS.put("audit", AuditCommand::new);
        COMMANDS.put("plan", PlanCommand::new);
        COMMANDS.put("migrate", MigrateCommand::new);
        COMMANDS.put("status", StatusCommand::new);
        COMMANDS.put("clients", ClientsCommand::new);
        COMMANDS.put("resume", OperationCommand.ResumeCommand::new);
        COMMANDS.put("rollback", OperationCommand.RollbackCommand::new);
        COMMANDS.put("rescue", RescueCommand::new);
        COMMANDS.put("rotate", RotateCommand::new);
        COMMANDS.put("restart", OperationCommand.RestartCommand::new);
        COMMANDS.put("revert", OperationCommand.RevertCommand::new);
        COMMANDS.put("enroll", OperationCommand.EnrollCommand::new);
        COMMANDS.put("export", ExportCommand::new);
        COMMANDS.put("handover", OperationCommand.HandoverCommand::new);
        COMMANDS.put("certs", CertsCommand::new);
        COMMANDS.put("prune", PruneCommand::new);
        COMMANDS.put("help", HelpCommand::new);
    }

    private Main() {}

    public static void main(String[] arguments) {
        // gRPC and Netty log stack traces for dropped connections, which the gate expects and explains itself.
        System.setProperty("java.util.logging.config.file", "/dev/null");
        // The JVM would generate a class for each reflective call that is made sixteen times, which never pays in a
        // run.
        System.setProperty("sun.reflect.inflationThreshold", "1000000");
        // picocli would search the class path for Groovy, and for converters that no option needs.
        System.setProperty("picocli.disable.closures", "true");
        System.setProperty("picocli.converters.excludes", "java\\.(sql|time)\\..*");
        if (arguments.length > 1 && !List.of(arguments).contains("--root") && !arguments[0].equals("certs")) {
            WarmUp.start(!arguments[0].equals("audit") || List.of(arguments).contains("json"));
        } else if (Arrays.stream(arguments).anyMatch(argument -> argument.endsWith("json"))) {
            Outputs.warmUpJson();
        }
        int code = Exit.BUG.code;
        try {
            code = execute(arguments);
        } finally {
            Interruption.exit(code);
        }
    }

    static int execute(String... arguments) {
        // Building every command's model takes longer than some commands do.
        int code = commandLine(name ->
                        arguments.length == 0 || !COMMANDS.containsKey(arguments[0]) || name.equals(arguments[0]))
                .execute(arguments);
        // picocli prints help and the version by itself.
        return code == Exit.DONE.code ? Outputs.standard(false).finish(Exit.DONE).code : code;
    }

    static Set<String> names() {
        return COMMANDS.keySet();
    }

    static CommandLine commandLine(Predicate<String> wanted) {
        CommandLine root = new CommandLine(new Main());
        COMMANDS.keySet().stream()
                .filter(wanted)
                .forEach(name -> root.addSubcommand(
                        name, requireNonNull(COMMANDS.get(name)).get()));
        describe(root);
        Complaints complaints = new Complaints();
        return root.setCaseInsensitiveEnumValuesAllowed(true)
                .setExpandAtFiles(false)
                .registerConverter(Duration.class, complaints)
                .setParameterExceptionHandler(complaints)
                .setExecutionExceptionHandler(complaints);
    }

    private static void describe(CommandLine command) {
        Map<String, String> codes = new LinkedHashMap<>();
        Arrays.stream(Exit.values()).forEach(exit -> codes.put(String.valueOf(exit.code), exit.meaning));
        command.getCommandSpec()
                .mixinStandardHelpOptions(true)
                .version("etcdtls "
                        + Objects.requireNonNullElse(
                                Main.class.getPackage().getImplementationVersion(), "(unpackaged)"))
                .usageMessage()
                .sortOptions(false)
                .abbreviateSynopsis(true)
                .longOptionsMaxWidth(28)
                .exitCodeListHeading("%nExit codes:%n")
                .exitCodeList(codes)
                .footerHeading("%nExamples:%n");
        HelpGroups.install(command.getCommandSpec());
        command.getSubcommands().values().forEach(Main::describe);
    }
}
