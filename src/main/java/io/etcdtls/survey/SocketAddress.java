package io.etcdtls.survey;

import com.google.common.net.InetAddresses;
import io.etcdtls.cluster.Addresses;
import io.etcdtls.cluster.Url;
import java.net.InetAddress;
import java.net.UnknownHostException;
import java.nio.ByteBuffer;
import java.util.HexFormat;

/** One end of a TCP connection. */
record SocketAddress(String address, int port) {
    /** The kernel prints an address as little-endian words. */
    static SocketAddress ofKernel(String field) {
        int colon = field.indexOf(':');
        ByteBuffer bytes = ByteBuffer.wrap(HexFormat.of().parseHex(field.substring(0, colon)));
        for (int word = 0; word < bytes.capacity(); word += 4) {
            bytes.putInt(word, Integer.reverseBytes(bytes.getInt(word)));
        }
        try {
            return new SocketAddress(
                    InetAddresses.toAddrString(InetAddress.getByAddress(bytes.array())),
                    Integer.parseInt(field.substring(colon + 1), 16));
        } catch (UnknownHostException e) {
            throw new IllegalArgumentException(field + " is no address", e);
        }
    }

    static SocketAddress ofTcpdump(String field) {
        int dot = field.lastIndexOf('.');
        return new SocketAddress(
                Addresses.canonical(field.substring(0, dot)), Integer.parseInt(field.substring(dot + 1)));
    }

    Url url() {
        return new Url("http", address, port);
    }
}
