package app.phoned.companion.link;

import java.io.EOFException;
import java.io.IOException;
import java.net.ProtocolException;
import java.net.Socket;
import java.net.SocketTimeoutException;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.util.concurrent.TimeUnit;
import org.json.JSONException;
import org.json.JSONObject;

/** A socket that carries JSON messages, each behind a big-endian length. */
final class Frames {
    private final Socket socket;

    Frames(Socket socket) {
        this.socket = socket;
    }

    /** Reads a message of the form {@code {KIND: BODY}} and returns its body. */
    JSONObject read(String kind, int maxBytes, Deadline deadline) throws IOException, JSONException {
        int length = ByteBuffer.wrap(readExactly(Integer.BYTES, deadline)).getInt();
        if (length < 0 || length > maxBytes) {
            throw new ProtocolException("frame too long");
        }
        String json = new String(readExactly(length, deadline), StandardCharsets.UTF_8);
        try {
            return new JSONObject(json).getJSONObject(kind);
        } catch (StackOverflowError e) {
            // The parser recurses, and a run of brackets must not crash the service.
            throw new IOException("frame nested too deeply", e);
        }
    }

    /** The encoder turns a lone surrogate into "?", so the bytes are valid UTF-8 whatever an app shows. */
    void write(String json) throws IOException {
        byte[] body = json.getBytes(StandardCharsets.UTF_8);
        byte[] frame = ByteBuffer.allocate(Integer.BYTES + body.length).putInt(body.length).put(body).array();
        socket.getOutputStream().write(frame);
    }

    void sendWithoutDelay() throws IOException {
        socket.setTcpNoDelay(true);
    }

    /** Also wakes the threads that are blocked on the socket. */
    void close() {
        try {
            socket.close();
        } catch (IOException ignored) {
            // The descriptor is released all the same.
        }
    }

    /** The deadline covers all the bytes, so a peer gains nothing by sending them one at a time. */
    private byte[] readExactly(int length, Deadline deadline) throws IOException {
        byte[] bytes = new byte[length];
        int filled = 0;
        while (filled < length) {
            long left = deadline.remaining(TimeUnit.MILLISECONDS);
            if (left <= 0) {
                throw new SocketTimeoutException();
            }
            socket.setSoTimeout((int) left);
            int count = socket.getInputStream().read(bytes, filled, length - filled);
            if (count < 0) {
                throw new EOFException();
            }
            filled += count;
        }
        return bytes;
    }
}
