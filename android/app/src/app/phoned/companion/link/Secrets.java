package app.phoned.companion.link;

import java.nio.charset.StandardCharsets;
import java.security.GeneralSecurityException;
import java.security.MessageDigest;
import java.security.SecureRandom;
import javax.crypto.Mac;
import javax.crypto.spec.SecretKeySpec;

/** Tokens, nonces and proofs, all in lower-case hex. */
public final class Secrets {
    private static final String ALGORITHM = "HmacSHA256";
    private static final SecureRandom RANDOM = new SecureRandom();

    private Secrets() {}

    /** A fresh token or nonce. */
    public static String random() {
        byte[] bytes = new byte[32];
        RANDOM.nextBytes(bytes);
        return hex(bytes);
    }

    /** The prover's name is signed too, so that one side's proof cannot be replayed as the other's. */
    static String prove(String token, String prover, String daemonNonce, String companionNonce) {
        try {
            Mac mac = Mac.getInstance(ALGORITHM);
            mac.init(new SecretKeySpec(utf8(token), ALGORITHM));
            return hex(mac.doFinal(utf8(prover + ":" + daemonNonce + ":" + companionNonce)));
        } catch (GeneralSecurityException e) {
            throw new IllegalStateException("every Android version has " + ALGORITHM, e);
        }
    }

    static boolean equalInConstantTime(String expected, String given) {
        return MessageDigest.isEqual(utf8(expected), utf8(given));
    }

    private static byte[] utf8(String text) {
        return text.getBytes(StandardCharsets.UTF_8);
    }

    private static String hex(byte[] bytes) {
        StringBuilder text = new StringBuilder();
        for (byte value : bytes) {
            text.append(Character.forDigit(value >> 4 & 0xf, 16)).append(Character.forDigit(value & 0xf, 16));
        }
        return text.toString();
    }
}
