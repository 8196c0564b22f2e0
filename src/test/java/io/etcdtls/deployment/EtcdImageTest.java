package io.etcdtls.deployment;

import static org.assertj.core.api.Assertions.assertThat;

import io.etcdtls.cluster.HostFile;
import io.etcdtls.host.HostFiles;
import io.etcdtls.host.Output;
import io.etcdtls.survey.MemoryHosts;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.junit.jupiter.api.Test;

class EtcdImageTest {
    private static final Container DATA = new Container("container", "", Map.of("/bitnami/etcd", "/srv/etcd"));

    private static List<SourceText> words(String line) {
        return Arrays.stream(line.split(" "))
                .filter(word -> !word.isEmpty())
                .map(word -> new SourceText(word, "unit:1"))
                .toList();
    }

    private static Settings settings(String image, String arguments, Map<String, SourceText> given, HostFiles files) {
        StartCommand start = EtcdImage.of("docker", words(image).get(0), files)
                .start(Optional.empty(), words(arguments), given, DATA, files);
        assertThat(start.isEtcd()).isTrue();
        return SettingsReader.read(start, files::get, problem -> {});
    }

    @Test
    void theEngineTellsWhatAnImageAdds() {
        HostFiles live = HostSpecifiers.over(HostFile::absent, new Output(0, "", ""), script -> new Output(0, """
                {"Env":["ETCD_NAME=image","ETCD_DATA_DIR=/data"],"Entrypoint":["/bin/etcd"],"Cmd":["--log-level=warn"]}""", ""));
        Settings plain = settings("store:1", "", Map.of("ETCD_NAME", new SourceText("a", "unit:1")), live);
        assertThat(List.of(plain.name(), plain.dataFolder(), plain.value("log-level")))
                .containsExactly("a", "/data", "warn");
        assertThat(plain.where("data-dir", "")).isEqualTo("image store:1");
        assertThat(settings("store:1", "--debug", Map.of(), live).all()).containsOnlyKeys("name", "data-dir", "debug");
    }

    @Test
    void bitnamisScriptHasDefaultsAndVariablesOfItsOwn() {
        Settings settings = settings(
                "bitnami/etcd:3.5",
                "",
                Map.of(
                        "ETCD_DATA_DIR",
                        new SourceText("/lost", ""),
                        "ETCD_ROOT_PASSWORD",
                        new SourceText("secret", "")),
                MemoryHosts.files(Map.of("/srv/etcd/data/new_member_envs", "export ETCD_NAME=\"joined\"\n")));
        assertThat(settings.value("listen-client-urls")).isEqualTo("http://0.0.0.0:2379");
        assertThat(settings.dataFolder()).isEqualTo("/bitnami/etcd/data");
        assertThat(settings.where("name", "")).isEqualTo("/srv/etcd/data/new_member_envs:1");
        assertThat(settings.name()).isEqualTo("joined");
        assertThat(settings.has("root-password")).isFalse();
    }
}
