package io.etcdtls.host;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.Map;
import org.junit.jupiter.api.Test;

class UserFolderTest {
    @Test
    void theVariableCountsOnlyIfItIsAnAbsolutePath() {
        assertThat(state("/srv/state")).isEqualTo("/srv/state/etcdtls");
        assertThat(state("")).isEqualTo("/home/ops/.local/state/etcdtls");
        assertThat(state("state")).isEqualTo("/home/ops/.local/state/etcdtls");
    }

    private static String state(String value) {
        return UserFolder.STATE
                .in(Map.of("HOME", "/home/ops", "XDG_STATE_HOME", value))
                .toString();
    }
}
