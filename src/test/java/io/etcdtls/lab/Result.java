package io.etcdtls.lab;

/** How a process ended. */
public record Result(int exit, String out, String err) {
    /** Returns this result, or fails the test with everything that the process printed. */
    public Result expect(int wanted) {
        if (exit != wanted) {
            throw new AssertionError("Expected exit " + wanted + " but got " + this);
        }
        return this;
    }

    /** Both streams on one line, for finding a sentence wherever it was wrapped. */
    public String words() {
        return (out + " " + err).replaceAll("\\s+", " ");
    }

    @Override
    public String toString() {
        return "exit " + exit + "\n--- stdout\n" + out + "\n--- stderr\n" + err;
    }
}
