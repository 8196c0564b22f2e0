package io.etcdtls.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.zip.GZIPOutputStream;
import picocli.AutoComplete;
import picocli.CommandLine;

/** Writes the packages' share/ folder, man pages and completion, from the commands' model. The build runs it. */
public final class ShareFolder {
    // picocli's script serves both shells, but zsh loads only a function that is named for the command.
    private static final String ZSH = """
            #compdef etcdtls
            # The script's own stand-in for compopt is an alias, and completion runs without aliases.
            (( $+functions[compopt] )) || function compopt { : }
            source "${functions_source[_etcdtls]:A:h:h:h}/bash-completion/completions/etcdtls"
            _bash_complete -o default -F _complete_etcdtls
            """;

    private ShareFolder() {}

    /** Takes the folder to fill, and the release's version. */
    public static void main(String[] arguments) throws IOException {
        Path share = Path.of(arguments[0]);
        CommandLine root = Main.commandLine(name -> true);
        Files.writeString(place(share, "bash-completion/completions/etcdtls"), AutoComplete.bash("etcdtls", root));
        Files.writeString(place(share, "zsh/vendor-completions/_etcdtls"), ZSH);
        writeManPages(share, root, arguments[1]);
    }

    private static void writeManPages(Path share, CommandLine command, String version) throws IOException {
        Path file = place(share, "man/man1/" + ManPage.name(command.getCommandSpec()) + ".1.gz");
        try (OutputStream out = new GZIPOutputStream(Files.newOutputStream(file))) {
            out.write(ManPage.of(command.getCommandSpec(), version).getBytes(UTF_8));
        }
        for (CommandLine subcommand : command.getSubcommands().values()) {
            writeManPages(share, subcommand, version);
        }
    }

    private static Path place(Path share, String name) throws IOException {
        Path file = share.resolve(name);
        Files.createDirectories(file.getParent());
        return file;
    }
}
