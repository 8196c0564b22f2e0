package io.etcdtls.host;

import java.util.Optional;

/** Asks the operator for a password, where there is a terminal to ask on. */
public interface Secrets {
    /** Logins run in parallel and share one terminal, so whoever asks on it holds this lock. */
    Object TERMINAL = new Object();

    Optional<String> ask(String prompt);
}
