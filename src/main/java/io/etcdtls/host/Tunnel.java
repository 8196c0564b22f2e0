package io.etcdtls.host;

import java.io.FilterOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.net.Socket;
import java.util.concurrent.atomic.AtomicBoolean;

/** A TCP connection that starts on a host. It is a socket only so that TLS can be layered on it. */
public final class Tunnel extends Socket {
    /** The probe could not be made, which says nothing about the target. */
    public static final class Unavailable extends IOException {
        private static final long serialVersionUID = 1L;

        Unavailable(String message) {
            super(message);
        }
    }

    private final InputStream in;
    private final OutputStream out;
    private final AutoCloseable channel;
    private final AtomicBoolean closed = new AtomicBoolean();

    Tunnel(InputStream in, OutputStream out, AutoCloseable channel) {
        this.in = in;
        this.out = out;
        this.channel = channel;
    }

    /** The same connection, on which a failed write does not keep us from reading what the other end said before it hung up. */
    public Tunnel readToItsEnd() {
        return new Tunnel(
                in,
                new FilterOutputStream(out) {
                    @Override
                    public void write(byte[] bytes, int offset, int length) {
                        try {
                            out.write(bytes, offset, length);
                            out.flush();
                        } catch (IOException hungUp) {
                            // The next read tells why.
                        }
                    }

                    @Override
                    public void flush() {
                        // Each write is sent at once.
                    }
                },
                this);
    }

    /** It swallows what is written, and is at its end. */
    public static Tunnel nowhere() {
        return new Tunnel(InputStream.nullInputStream(), OutputStream.nullOutputStream(), () -> {});
    }

    @Override
    public InputStream getInputStream() {
        return in;
    }

    @Override
    public OutputStream getOutputStream() {
        return out;
    }

    @Override
    public boolean isConnected() {
        return true;
    }

    @Override
    public boolean isClosed() {
        return closed.get();
    }

    @Override
    public int getSoTimeout() {
        return 0;
    }

    @Override
    public int getSoLinger() {
        return -1;
    }

    /** Closing a channel waits for the host's answer, which no caller needs. */
    @Override
    public synchronized void close() {
        if (!closed.getAndSet(true)) {
            Parallel.background(() -> Parallel.closeQuietly(channel));
        }
    }
}
