package io.etcdtls.deployment;

import io.etcdtls.cluster.Blob;
import io.etcdtls.cluster.FileSnapshot;
import io.etcdtls.cluster.Version;
import io.etcdtls.host.HostFiles;
import io.etcdtls.host.RemoteFiles;
import io.etcdtls.host.Script;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Predicate;

/**
 * How one member is started, as an immutable value read from its host's files. Each kind has its own sub-package, and
 * code outside this package asks these questions, never which kind it has.
 */
public interface Deployment {
    /** What the kind read. It is for this package; the questions below answer from it. */
    Configuration configuration();

    /** What a plan has to say for this deployment to be found again. Nothing, for a kind that is found on the host. */
    default StartedBy startedBy() {
        return StartedBy.UNKNOWN;
    }

    /** A few words for a table or a message. */
    default String label() {
        return startedBy().toString();
    }

    /** The unit or file that defines it, where a finding has no better place. */
    Optional<String> definition();

    /** What etcd would be started with now. Empty when the files do not lead to etcd. */
    default Optional<StartCommand> command() {
        return configuration().command();
    }

    /** The settings that etcd would start with now, and where each comes from. */
    default Settings settings() {
        return configuration().settings();
    }

    /** The settings by the files alone, with nothing taken from a running process. */
    default Settings settingsInFiles() {
        return reread(configuration().files()::get, Optional.empty()).settings();
    }

    /** Every setting that etcd would parse, as it is written. */
    default List<WrittenSetting> written() {
        return command()
                .map(call -> SettingsReader.written(
                        call, settings(), path -> configuration().files().get(hostPath(path))))
                .orElse(List.of());
    }

    default List<ConfigProblem> problems() {
        return configuration().problems();
    }

    /** The release, where the name of the program or the image tells it. */
    default Optional<Version> version() {
        return command()
                        .filter(call -> call.arguments().get(0).text().endsWith("/etcd2"))
                        .isPresent()
                ? Version.find("2.3")
                : configuration().container().flatMap(Container::version);
    }

    /** A program that may be run on the host to learn the release, though never as root. */
    default Optional<String> binary() {
        return Optional.empty();
    }

    default List<HealthProbe> probes() {
        return List.of();
    }

    /** Whether one of its files is where it takes effect, and not only at its stand-in. */
    default boolean isInPlace(String file) {
        return configuration().files().get(file).exists();
    }

    default Optional<EngineCheck> engineCheck() {
        return Optional.empty();
    }

    /** The host paths that it depends on, absent ones included. While none changes, a re-read needs no other. */
    default List<String> paths() {
        return configuration().paths();
    }

    /**
     * The deployment that these files give.
     *
     * @param running the present process's command, for what no file tells
     */
    default Deployment reread(HostFiles files, Optional<StartCommand> running) {
        return Deployments.read(
                startedBy(), new HostSpecifiers(files, configuration().files()::get), running);
    }

    /** Where the host keeps what the process sees at this path. No file is at the answer if nothing is mounted there. */
    default String hostPath(String path) {
        return configuration().hostPath(path);
    }

    /** Whether etcd has files and users other than the host's, and perhaps addresses. */
    default boolean inContainer() {
        return configuration().container().isPresent();
    }

    /** Where a relative path starts, as etcd sees it, or empty if no file tells. */
    default String workingFolder() {
        return configuration().workingFolder();
    }

    /** Whether {@link #hostPath} gives the very file that a process of this deployment should see at this absolute path. */
    default boolean knowsHostPath(EtcdProcess process, String path) {
        return configuration()
                        .container()
                        .map(container -> container.mounted(path))
                        .orElse(!process.ownRoot())
                && hides(path).isEmpty()
                && !hostPath(path).contains(SourceText.UNKNOWN);
    }

    /** Whether etcd sees a copy that is made when it starts, so that new content cannot reach it without a restart. */
    default boolean copiedAtStart(String path) {
        return configuration()
                .container()
                .filter(container -> container.pins(configuration().absolute(path)))
                .isPresent();
    }

    /** kubeadm's CA and client files, if this member's certificates have the names that kubeadm gives them. */
    default Optional<KubeadmPaths> kubeadmPaths() {
        return KubeadmPaths.ofKubeadm(this);
    }

    /** The setting that keeps etcd from the host's file at this path, whatever the file's mode. */
    default Optional<SourceText> hides(String path) {
        return Optional.empty();
    }

    /** A folder on the host that etcd can read, for our certificates. */
    default String tlsFolder() {
        return configuration().tlsFolder();
    }

    /** The name of the user that must be able to read a key, or empty when only a running process tells. */
    default String user() {
        return "";
    }

    /** The groups that the deployment gives that user, beside those that the host lists for it. */
    default List<String> groups() {
        return List.of();
    }

    /** The files that it was read from, and that only root may read. */
    default List<String> deniedFiles() {
        return configuration().files().denied();
    }

    /** Those of etcd's paths that the host's own users and permissions decide on. */
    default List<String> openedOnHost(List<String> paths) {
        return inContainer()
                ? List.of()
                : paths.stream().map(configuration()::absolute).toList();
    }

    /** Throws if another program writes this member's settings and certificates, and would undo any change to them. */
    default void requireNoOwner() throws NotInControl {}

    /** Why a restart would throw away what etcd keeps at this absolute path, such as "it is on no volume". Empty if it lasts. */
    default Optional<String> discards(String path) {
        return Optional.empty();
    }

    /** Throws unless both an edit and a restart are possible. */
    void requireControl() throws NotInControl;

    /**
     * Ways to make a change, each as the files to write, the least intrusive first. {@link Editor} takes the first that it
     * can prove.
     */
    default List<Map<String, Blob>> edits(SettingsChange change) throws NotInControl {
        requireControl();
        return List.of();
    }

    /** Further settings that a change needs in order to last, such as a port that a probe can still reach. */
    default Map<String, String> neededBeside(Settings wanted) throws NotInControl {
        return Map.of();
    }

    /** The files that {@link #edits} may write. The survey reads them, so that the planner need not. */
    default List<String> editedFiles(String folder) {
        return List.of();
    }

    /** What the operator can do when we are not in control. */
    default String remedy(String flags, String folder) {
        return "Follow \"By hand\" in docs/deployments.md, and make it start with: " + flags
                + (inContainer() ? ", with " + folder + " mounted inside" : "");
    }

    /**
     * For a file that takes effect the moment it changes, the copy that a step writes instead, and that {@link #apply}
     * puts in its place. While the file is missing, its copy counts.
     */
    default Map<String, String> standIns() {
        return Map.of();
    }

    /** Runs the script that writes a step's files and, unless that fails, makes them take effect. */
    default Script apply(Script write, Activation activation) {
        return new Script().then(write).add("[ $? = 0 ] || exit 1").then(activate(activation));
    }

    /** Why a restart cannot end the process with SIGKILL, and no other signal before it. Empty if it can. */
    default Optional<String> obstacleToKill() {
        return Optional.of("etcdtls kills only an etcd that systemd runs directly");
    }

    /** Makes written files take effect, restarting etcd if asked. It may end before the new process is up. */
    default Script activate(Activation activation) {
        return activation.restart()
                ? Script.of("echo {} >&2; exit 1", "etcdtls cannot restart this member (" + label() + ")")
                : Script.of(":");
    }

    /**
     * Whether this deployment started the process.
     *
     * @param byName decides where the process carries no mark of what started it
     */
    default boolean started(EtcdProcess process, Predicate<EtcdProcess> byName) {
        return byName.test(process);
    }

    /** With no process running, whether the start is known to have failed, so that waiting is of no use. */
    default boolean startFailed(RemoteFiles.Shell host) throws IOException {
        return false;
    }

    /** Prints etcd's output since a time in epoch seconds or, given none, its recent lines. Empty when nothing keeps it. */
    default Optional<Script> log(Optional<String> since) {
        return Optional.empty();
    }

    /** Prints etcd's last lines, however old they are. */
    default Optional<Script> lastLines() {
        return log(Optional.empty());
    }

    /** The setting that keeps this output of etcd's, named as in log-outputs, from reaching {@link #log}. */
    default Optional<SourceText> divertsLog(String output) {
        return Optional.empty();
    }

    /** Prints a row for each {@link Dependent}. */
    default Script dependents() {
        return Script.of(":");
    }

    /** The files that its settings were read from. */
    default FileSnapshot files() {
        return configuration().files();
    }
}
