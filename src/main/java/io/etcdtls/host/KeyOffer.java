package io.etcdtls.host;

import com.hierynomus.sshj.key.KeyAlgorithm;
import com.hierynomus.sshj.userauth.agent.AgentProxy;
import java.io.IOException;
import java.security.PrivateKey;
import java.util.List;
import net.schmizz.sshj.common.Buffer;
import net.schmizz.sshj.common.Factory;
import net.schmizz.sshj.common.Message;
import net.schmizz.sshj.common.SSHPacket;
import net.schmizz.sshj.transport.TransportException;
import net.schmizz.sshj.userauth.UserAuthException;
import net.schmizz.sshj.userauth.method.AbstractAuthMethod;

/**
 * Offers one key or certificate, once. sshj's own methods try an RSA key under three names, and each counts against the
 * six tries that a server allows.
 */
final class KeyOffer extends AbstractAuthMethod {
    /** Returns the signature as it travels. */
    interface Signer {
        byte[] sign(KeyAlgorithm algorithm, byte[] data) throws IOException;
    }

    private final SshKey key;
    private final Signer signer;
    private final boolean askFirst;

    /** @param askFirst sign only once the server has said that it wants this key, for an agent that may ask its user */
    KeyOffer(SshKey key, Signer signer, boolean askFirst) {
        super("publickey");
        this.key = key;
        this.signer = signer;
        this.askFirst = askFirst;
    }

    static Signer with(PrivateKey key) {
        return (algorithm, data) -> {
            net.schmizz.sshj.signature.Signature signature = algorithm.newSignature();
            signature.initSign(key);
            signature.update(data);
            return new Buffer.PlainBuffer()
                    .putString(signature.getSignatureName())
                    .putBytes(signature.encode(signature.sign()))
                    .getCompactData();
        };
    }

    static Signer with(AgentProxy agent, SshKey held) {
        return (algorithm, data) -> agent.sign(
                held.encoded().bytes(),
                data,
                algorithm.getKeyAlgorithm().startsWith("rsa-sha2-512")
                        ? AgentProxy.SSH_AGENT_RSA_SHA2_512
                        : algorithm.getKeyAlgorithm().startsWith("rsa-sha2-256")
                                ? AgentProxy.SSH_AGENT_RSA_SHA2_256
                                : 0);
    }

    @Override
    protected SSHPacket buildReq() throws UserAuthException {
        return request(!askFirst);
    }

    @Override
    public void handle(Message message, SSHPacket packet) throws UserAuthException, TransportException {
        if (message == Message.USERAUTH_60) {
            params.getTransport().write(request(true));
        } else {
            super.handle(message, packet);
        }
    }

    private SSHPacket request(boolean signed) throws UserAuthException {
        KeyAlgorithm algorithm = algorithm();
        SSHPacket request = super.buildReq()
                .putBoolean(signed)
                .putString(algorithm.getKeyAlgorithm())
                .putBytes(key.encoded().bytes());
        try {
            return signed
                    ? request.putBytes(signer.sign(
                            algorithm,
                            new Buffer.PlainBuffer()
                                    .putBytes(params.getTransport().getSessionID())
                                    .putBuffer(request)
                                    .getCompactData()))
                    : request;
        } catch (IOException e) {
            throw new UserAuthException(e);
        }
    }

    /** The best that the server lists. One that lists none is old, and knows only the last. */
    private KeyAlgorithm algorithm() throws UserAuthException {
        List<Factory.Named<KeyAlgorithm>> known = SshAlgorithms.of(key.type());
        List<String> listed = params.getTransport().getServerSignatureAlgorithms();
        if (known.isEmpty()) {
            throw new UserAuthException("sshj cannot use a key of type " + key.type());
        }
        return known.stream()
                .filter(factory -> listed.contains(SshAlgorithms.signature(factory.getName())))
                .findFirst()
                .orElse(known.get(known.size() - 1))
                .create();
    }
}
