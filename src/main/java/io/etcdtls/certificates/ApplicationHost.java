package io.etcdtls.certificates;

import io.etcdtls.cluster.Blob;
import io.etcdtls.cluster.Failure;
import io.etcdtls.cluster.HostFile;
import io.etcdtls.host.Host;
import io.etcdtls.host.Output;
import io.etcdtls.host.Script;
import io.etcdtls.pki.Certificate;
import io.etcdtls.pki.Pair;
import io.etcdtls.planfile.PlannedApplication;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.stream.Stream;

/** One host of one application: looks at its files, replaces them, and runs its reload command. */
public record ApplicationHost(PlannedApplication application, Host host, String stateFolder) {
    private static final Duration RELOAD_DEADLINE = Duration.ofMinutes(5);

    /**
     * What a host holds.
     *
     * @param owner the plan's owner as this host numbers it, "uid:gid"
     * @param reloadDue whether the files were changed, and no reload has been seen to succeed since
     */
    public record Found(DeployedFiles files, String owner, boolean reloadDue) {
        /** Whether the files that exist are the owner's, and the key is private. */
        public boolean guarded() {
            PlannedApplication application = files.application();
            HostFile key = files.files().get(application.keyFile());
            return (!key.exists() || key.mode().equals("600"))
                    && application.files().stream()
                            .map(files.files()::get)
                            .filter(HostFile::exists)
                            .allMatch(file -> file.owner().equals(owner));
        }
    }

    /** It changes nothing, and throws a {@link Failure} if files could not be put here. */
    public Found look() {
        try {
            Output checked = host.run(Script.resource(
                    ApplicationHost.class,
                    "check-application.sh",
                    application.folder(),
                    application.owner(),
                    records()));
            checked.checked();
            DeployedFiles files = DeployedFiles.read(application, host);
            for (String path : application.files()) {
                HostFile file = files.files().get(path);
                if (file.exists() && !file.isFile()) {
                    throw new IOException(path + " is in the way, and " + file.problem());
                }
            }
            return new Found(
                    files,
                    checked.value("owner").orElseThrow(),
                    checked.value("reload").isPresent());
        } catch (IOException e) {
            throw Failure.refused(
                    place(),
                    "The files of " + application.name() + " cannot be put here: " + Failure.reason(e) + ".",
                    "Put that right on the host, or correct the entry under \"applications\" in the plan.");
        }
    }

    /** Leaves a reload due. */
    public void put(List<Certificate> authorities, Pair pair, String owner) {
        try {
            host.runWithSecrets(
                            Script.resource(
                                    ApplicationHost.class,
                                    "deliver.sh",
                                    application.folder(),
                                    owner,
                                    records(),
                                    application.files().stream()
                                            .map(HostFile::name)
                                            .toList()),
                            Stream.of(
                                            Certificate.pem(authorities),
                                            Certificate.pem(pair.chain()),
                                            pair.key().key().orElseThrow().pem())
                                    .map(text -> Blob.of(text).base64())
                                    .toList(),
                            Host.SCRIPT_DEADLINE)
                    .checked();
        } catch (IOException e) {
            throw Failure.refused(
                    place(),
                    "The files of " + application.name() + " could not be written: " + Failure.reason(e) + ".",
                    "Put that right on the host.");
        }
    }

    /** Runs the plan's command. The host's note says only that one is due, never which. */
    public void reload() {
        try {
            if (!application.reload().isEmpty()) {
                // The lock waits for a reload that a killed run left going. Output goes to a file, which a daemon may
                // keep open.
                host.run(
                                Script.of("cd {} && exec 3>reload.log && cd / || exit; umask 022", records())
                                        .add(
                                                "flock -o {} /bin/sh -c {} >&3 2>&3 3>&- && exit",
                                                records(),
                                                application.reload())
                                        .add(
                                                "echo \"exit status $?.\" >&2; tail -n 3 {} >&2; exit 1",
                                                records() + "/reload.log"),
                                RELOAD_DEADLINE)
                        .checked();
            }
            host.run(Script.of("rm -f {}", records() + "/reload-due")).checked();
        } catch (IOException e) {
            throw Failure.refused(
                    place(),
                    "The new files of " + application.name() + " are in place, but its reload command failed: "
                            + Failure.reason(e).replaceFirst("\\.$", "") + ".",
                    "Put that right on the host, or correct \"reload\" in the plan.");
        }
    }

    public String place() {
        return host.alias() + ":" + application.folder();
    }

    /** The folder is part of the name, since two clusters may each have an application of this name on the host. */
    private String records() {
        return stateFolder + "/applications/" + application.name() + "-"
                + Blob.of(application.folder()).sha256().substring(0, 8);
    }
}
