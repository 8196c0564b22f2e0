package io.etcdtls.host;

import java.util.Optional;

/** Asks the operator for a password, where there is a terminal to ask on. */
public interface Secrets {
    Optional<String> ask(String prompt);
}
