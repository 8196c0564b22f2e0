package io.etcdtls.deployment.command;

import io.etcdtls.cluster.Blob;
import io.etcdtls.deployment.Activation;
import io.etcdtls.deployment.Configuration;
import io.etcdtls.deployment.Deployment;
import io.etcdtls.deployment.EnvironmentFile;
import io.etcdtls.deployment.NotInControl;
import io.etcdtls.deployment.Settings;
import io.etcdtls.deployment.SettingsChange;
import io.etcdtls.deployment.StartedBy;
import io.etcdtls.host.Script;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** A member that the plan's command restarts. Its environment file is edited in place. */
record RestartCommand(StartedBy startedBy, Configuration configuration) implements Deployment {
    /** The command may hold a secret, so no finding names it. */
    @Override
    public Optional<String> definition() {
        return Optional.empty();
    }

    @Override
    public void requireControl() throws NotInControl {
        if (command().isEmpty()) {
            throw new NotInControl("the plan's environment-file cannot be read");
        }
    }

    @Override
    public List<Map<String, Blob>> edits(SettingsChange wanted) throws NotInControl {
        String path = startedBy.environmentFile();
        if (path.isEmpty()) {
            throw new NotInControl(
                    "the plan gives a restart-command but no environment-file, and etcd reads no config file");
        }
        String text = configuration.editable(path);
        String export =
                Pattern.compile("(?m)^\\s*export\\s+ETCD_").matcher(text).find() ? "export " : "";
        for (Map.Entry<String, String> change : wanted.settings().entrySet()) {
            String line = export + EnvironmentFile.line(Settings.variable(change.getKey()), change.getValue());
            Matcher present = Pattern.compile(
                            "(?m)^[ \\t]*(export[ \\t]+)?" + Settings.variable(change.getKey()) + "=.*$")
                    .matcher(text);
            text = present.find()
                    ? present.replaceAll(Matcher.quoteReplacement(line))
                    : text + (text.endsWith("\n") ? "" : "\n") + line + "\n";
        }
        return List.of(Map.of(path, Blob.of(text)));
    }

    @Override
    public List<String> editedFiles(String folder) {
        return startedBy.environmentFile().isEmpty() ? List.of() : List.of(startedBy.environmentFile());
    }

    @Override
    public Script activate(Activation activation) {
        if (!activation.restart()) {
            return Script.of(":");
        }
        // Its output goes to a file, or a daemon that it starts would hold our channel.
        String output = activation.stateFolder() + "/restart.log";
        return Script.of(
                "(umask 022; printf '%s\\n' {} | timeout {} /bin/sh) >{} 2>&1 || { echo 'the restart command failed:' >&2; tail -n 3 {} >&2; exit 1; }",
                startedBy.restartCommand(), activation.deadline().toSeconds(), output, output);
    }
}
