package app.phoned.companion.link;

import android.os.Build;
import java.io.IOException;
import java.net.ProtocolException;
import java.util.regex.Pattern;
import org.json.JSONException;
import org.json.JSONObject;

/** One caller's hello, challenge and proof. Until its proof holds, a caller is sent nothing but a nonce. */
final class Handshake {
    private static final int PROTOCOL = 2;
    private static final int MAX_FRAME_BYTES = 1024;
    /** Short enough that a welcome which names the daemon fits a handshake frame, however it is escaped. */
    private static final int MAX_NAME_CHARS = 80;
    private static final Pattern NONCE = Pattern.compile("[0-9a-f]{64}");

    final Frames frames;
    private final Deadline deadline;
    private volatile boolean helloReceived;
    private String ownProof;
    private int protocol;
    private String daemonId;
    private String daemonName;

    Handshake(Frames frames, Deadline deadline) {
        this.frames = frames;
        this.deadline = deadline;
    }

    /** Returns only if the caller knows the token. */
    void authenticate(String token) throws IOException, JSONException {
        frames.sendWithoutDelay();
        String theirs = frames.read("hello", MAX_FRAME_BYTES, deadline).getString("nonce");
        if (!NONCE.matcher(theirs).matches()) {
            throw new ProtocolException("malformed nonce");
        }
        helloReceived = true;
        String ours = Secrets.random();
        frames.write(new JSONObject().put("challenge", new JSONObject().put("nonce", ours)).toString());

        JSONObject proof = frames.read("proof", MAX_FRAME_BYTES, deadline);
        if (!Secrets.equalInConstantTime(Secrets.prove(token, "daemon", theirs, ours), proof.getString("mac"))) {
            throw new ProtocolException("wrong proof");
        }
        ownProof = Secrets.prove(token, "companion", theirs, ours);
        protocol = proof.getInt("protocol");
        daemonId = proof.getString("daemon_id");
        String name = proof.getString("daemon_name");
        daemonName = name.substring(0, Math.min(name.length(), MAX_NAME_CHARS));
    }

    boolean hasSentHello() {
        return helloReceived;
    }

    boolean speaksOurProtocol() {
        return protocol == PROTOCOL;
    }

    String daemonId() {
        return daemonId;
    }

    String daemonName() {
        return daemonName;
    }

    /** The last frame. {@code busyWith} is null unless another daemon is being served. */
    String welcome(int densityDpi, String busyWith) throws JSONException {
        JSONObject welcome = new JSONObject()
                .put("mac", ownProof)
                .put("protocol", PROTOCOL)
                .putOpt("busy_with", busyWith)
                .put("app_version", Version.CODE)
                .put("api_level", Build.VERSION.SDK_INT)
                .put("android_release", Build.VERSION.RELEASE)
                .put("manufacturer", Build.MANUFACTURER)
                .put("model", Build.MODEL)
                .put("density_dpi", densityDpi);
        return new JSONObject().put("welcome", welcome).toString();
    }
}
