package io.etcdtls.etcd;

import io.etcdtls.host.Parallel;
import io.etcdtls.host.Tunnel;
import io.grpc.ManagedChannel;
import io.grpc.netty.NettyChannelBuilder;
import io.netty.bootstrap.ServerBootstrap;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufUtil;
import io.netty.buffer.Unpooled;
import io.netty.channel.Channel;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelInboundHandlerAdapter;
import io.netty.channel.ChannelOption;
import io.netty.channel.EventLoopGroup;
import io.netty.channel.MultiThreadIoEventLoopGroup;
import io.netty.channel.local.LocalAddress;
import io.netty.channel.local.LocalChannel;
import io.netty.channel.local.LocalIoHandler;
import io.netty.channel.local.LocalServerChannel;
import io.netty.handler.ssl.ApplicationProtocolConfig;
import io.netty.handler.ssl.ClientAuth;
import io.netty.handler.ssl.IdentityCipherSuiteFilter;
import io.netty.handler.ssl.JdkSslContext;
import java.io.IOException;
import java.io.InputStream;
import java.util.Optional;
import java.util.UUID;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import javax.net.ssl.SSLContext;

/** A gRPC channel over one tunnel. It is joined to the tunnel in memory, so no local port exposes the cluster. */
final class TunnelChannel implements AutoCloseable {
    static {
        // Netty's defaults suit a server. Here its event recorder and its pools cost more to start than they save.
        System.setProperty("io.netty.jfr.enabled", "false");
        System.setProperty("io.netty.allocator.type", "unpooled");
        System.setProperty("io.netty.noPreferDirect", "true");
        System.setProperty("io.netty.leakDetection.level", "disabled");
    }

    private static final EventLoopGroup LOOP =
            new MultiThreadIoEventLoopGroup(1, Parallel.daemons(), LocalIoHandler.newFactory());

    private final Tunnel tunnel;
    private final ExecutorService writer = Executors.newSingleThreadExecutor(Parallel.daemons());
    private final Channel server;
    private final ManagedChannel channel;

    TunnelChannel(Optional<SSLContext> tls, Tunnel tunnel) {
        this.tunnel = tunnel;
        LocalAddress address = new LocalAddress(UUID.randomUUID().toString());
        NettyChannelBuilder builder = NettyChannelBuilder.forAddress(address)
                .channelType(LocalChannel.class, LocalAddress.class)
                .eventLoopGroup(LOOP)
                .withOption(ChannelOption.SO_KEEPALIVE, null)
                // Left to itself the window grows through a long snapshot, and the heap with it.
                .flowControlWindow(2 << 20)
                .overrideAuthority("etcd")
                .disableRetry();
        if (tls.isPresent()) {
            ApplicationProtocolConfig http2 = new ApplicationProtocolConfig(
                    ApplicationProtocolConfig.Protocol.ALPN,
                    ApplicationProtocolConfig.SelectorFailureBehavior.NO_ADVERTISE,
                    ApplicationProtocolConfig.SelectedListenerFailureBehavior.ACCEPT,
                    "h2");
            builder.sslContext(new JdkSslContext(
                    tls.get(), true, null, IdentityCipherSuiteFilter.INSTANCE, http2, ClientAuth.NONE, null, false));
        } else {
            builder.usePlaintext();
        }

        // The relay is not sharable, so a second connection is turned away: gRPC cannot reconnect on its own.
        server = new ServerBootstrap()
                .group(LOOP)
                .channel(LocalServerChannel.class)
                .childHandler(new Relay())
                .bind(address)
                .syncUninterruptibly()
                .channel();
        channel = builder.build();
        // The handshake starts now, and not with the first call.
        channel.getState(true);
    }

    ManagedChannel channel() {
        return channel;
    }

    @Override
    public void close() {
        tunnel.close();
        channel.shutdownNow();
        server.close().addListener(closed -> writer.shutdown());
    }

    /** HTTP/2 flow control bounds what is in flight, so a snapshot of any size passes in constant memory. */
    private final class Relay extends ChannelInboundHandlerAdapter {
        @Override
        public void channelActive(ChannelHandlerContext context) {
            Parallel.background(() -> {
                byte[] buffer = new byte[1 << 17];
                try {
                    InputStream in = tunnel.getInputStream();
                    for (int count = in.read(buffer); count >= 0; count = in.read(buffer)) {
                        var unused =
                                context.writeAndFlush(Unpooled.copiedBuffer(buffer, 0, count), context.voidPromise());
                    }
                } catch (IOException e) {
                    tunnel.close();
                }
                context.writeAndFlush(Unpooled.EMPTY_BUFFER).awaitUninterruptibly();
                context.close().awaitUninterruptibly();
            });
        }

        @Override
        public void channelRead(ChannelHandlerContext context, Object message) {
            ByteBuf data = (ByteBuf) message;
            byte[] bytes = ByteBufUtil.getBytes(data);
            data.release();
            send(bytes, false);
        }

        @Override
        public void channelReadComplete(ChannelHandlerContext context) {
            send(new byte[0], true);
        }

        /** Off the event loop, which all members share and one stalled host must not block. */
        private void send(byte[] bytes, boolean flush) {
            if (!tunnel.isClosed()) {
                writer.execute(() -> {
                    try {
                        tunnel.getOutputStream().write(bytes);
                        if (flush) {
                            tunnel.getOutputStream().flush();
                        }
                    } catch (IOException e) {
                        tunnel.close();
                    }
                });
            }
        }

        @Override
        public void exceptionCaught(ChannelHandlerContext context, Throwable cause) {
            tunnel.close();
        }
    }
}
