package io.etcdtls.report;

/** A person whom a guided run can ask. */
public interface Dialogue {
    /** Ctrl-C or Ctrl-D at a question. */
    final class Abandoned extends RuntimeException {
        private static final long serialVersionUID = 1L;
    }

    /** The first choice is the default. */
    String choose(String question, String... choices);

    /** Waits for Enter. False if the person wants no more. */
    boolean more(String question);

    boolean canRedraw();

    int height();

    int width();
}
