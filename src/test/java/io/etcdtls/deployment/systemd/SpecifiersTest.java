package io.etcdtls.deployment.systemd;

import static org.assertj.core.api.Assertions.assertThat;

import io.etcdtls.deployment.Deployment;
import io.etcdtls.deployment.Deployments;
import io.etcdtls.deployment.Editor;
import io.etcdtls.deployment.HostSpecifiers;
import io.etcdtls.deployment.NotInControl;
import io.etcdtls.deployment.SourceText;
import io.etcdtls.deployment.StartedBy;
import io.etcdtls.host.HostFiles;
import io.etcdtls.host.Output;
import io.etcdtls.survey.MemoryHosts;
import java.util.Map;
import java.util.Optional;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class SpecifiersTest {
    private static final StartedBy UNIT = StartedBy.service("site-etcd@a-b\\x2dc");
    private static final Output HOST =
            new Output(0, "specifier H db1.example.org\nspecifier l db1\nspecifier m 0123\nspecifier b 45-67\n", "");

    private static HostFiles files(String name) {
        return MemoryHosts.files(Map.of(
                "/etc/systemd/system/site-etcd@.service",
                "[Service]\nUser=etcd\nEnvironment=ETCD_NAME=" + name + "\nExecStart=/bin/etcd\n",
                "/etc/os-release",
                "ID=debian\nVERSION_ID=\"12\"\n"));
    }

    private static Deployment live(String name) {
        return Deployments.read(UNIT, HostSpecifiers.over(files(name), HOST), Optional.empty());
    }

    @ParameterizedTest
    @CsvSource({
        "%H, db1.example.org",
        "%l.%q, db1.db1",
        "%m.%b, 0123.4567",
        "%o%w%W, debian12",
        "%p.%j, site-etcd.etcd",
        "%I, a/b-c",
        "%f, /a/b-c",
        "%u%U, root0",
        "%Y, /etc/systemd/system",
        "%%H, %H"
    })
    void aSpecifierHasTheManagersValue(String written, String value) {
        assertThat(live(written).settings().name()).isEqualTo(value);
    }

    @Test
    void theHostsValuesOutlastAnEditAndAFreshReading() throws NotInControl {
        Deployment edited = new Editor(live("%l"), "/tls")
                .set(Map.of("cert-file", "/tls/a.pem"))
                .after()
                .deployment();

        assertThat(edited.settings().name()).isEqualTo("db1");
        assertThat(edited.reread(files("%l"), Optional.empty()).settings().dataFolder())
                .isEqualTo("db1.etcd");
    }

    @Test
    void aCopyOfAHostDoesNotTellItsName() {
        assertThat(Deployments.read(UNIT, files("%H"), Optional.empty())
                        .settings()
                        .name())
                .isEqualTo(SourceText.UNKNOWN);
    }
}
