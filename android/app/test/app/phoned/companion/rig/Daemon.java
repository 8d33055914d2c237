package app.phoned.companion.rig;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.junit.Assert.assertEquals;
import static org.junit.Assert.assertFalse;

import com.google.common.hash.Hashing;
import java.io.DataInputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.Socket;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.Semaphore;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.json.JSONObject;

/** The daemon's end of a connection. It shares no code with the app. */
public final class Daemon {
    public static final int PROTOCOL = 2;
    public static final String NONCE = "5a".repeat(32);

    /** The frames that nobody has waited for yet, changes aside. */
    public final List<Json> unread = new CopyOnWriteArrayList<>();
    public final AtomicInteger changes = new AtomicInteger();
    public final AtomicInteger backgroundChanges = new AtomicInteger();
    /** While a test holds this, the daemon reads no further frame. */
    public final Semaphore reading = new Semaphore(1);
    private final Socket socket;
    private volatile boolean hungUp;
    private int lastId;

    public Daemon(int port) {
        try {
            socket = new Socket("127.0.0.1", port);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        new Thread(this::receive).start();
    }

    public static Daemon welcomed(int port, String token, String id) {
        Daemon daemon = new Daemon(port);
        assertEquals("", daemon.shakeHands(token, id, PROTOCOL).text("busy_with"));
        // The ping is answered only once the session is fully set up.
        assertEquals("done", daemon.result("{ping:{}}"));
        return daemon;
    }

    public static String mac(String token, String prover, String companionNonce) {
        String message = prover + ":" + NONCE + ":" + companionNonce;
        return Hashing.hmacSha256(token.getBytes(UTF_8)).hashString(message, UTF_8).toString();
    }

    /** Returns the companion's nonce. */
    public String greet() {
        send(Json.of("{hello:{nonce:'%s'}}", NONCE));
        return await(frame -> frame.at("challenge").value() != null).text("challenge", "nonce");
    }

    public void prove(String mac, String id, int protocol) {
        send(Json.of("{proof:{mac:'%s',protocol:%d,daemon_id:'%s',daemon_name:'%3$s daemon'}}", mac, protocol, id));
    }

    /** Returns the welcome, having checked its proof. */
    public Json shakeHands(String token, String id, int protocol) {
        String nonce = greet();
        prove(mac(token, "daemon", nonce), id, protocol);
        Json welcome = await(frame -> frame.at("welcome").value() != null).at("welcome");
        assertEquals(mac(token, "companion", nonce), welcome.text("mac"));
        return welcome;
    }

    /** Sends a call, written as for {@link Json#of}, that is valid for ever and on any screen. Returns its id. */
    public int request(String call, Object... arguments) {
        return request(Json.of("{until_ms:%d}", Long.MAX_VALUE), Json.of(call, arguments));
    }

    /** With a null {@code valid}, the request has none. */
    public int request(Json valid, Json call) {
        return request(0, valid, call);
    }

    public int request(int display, Json valid, Json call) {
        lastId++;
        send(Json.of("{request:{id:%d,call:%s%s%s}}", lastId, call, valid == null ? "" : ",valid:" + valid,
                display == 0 ? "" : ",display:" + display));
        return lastId;
    }

    public Json outcome(int id) {
        return await(frame -> Integer.valueOf(id).equals(frame.at("reply", "id").value())).at("reply", "outcome");
    }

    /** The failure's code, or else the outcome's kind. */
    public String result(int id) {
        Json outcome = outcome(id);
        String kind = ((JSONObject) outcome.value()).keys().next();
        return "failed".equals(kind) ? outcome.text(kind, "code") : kind;
    }

    public String result(String call, Object... arguments) {
        return result(request(call, arguments));
    }

    public Json read() {
        return read(0);
    }

    public Json read(int display) {
        Json outcome = outcome(request(display, null, Json.of("{read:{}}")));
        assertEquals("", outcome.text("failed"));
        return outcome.at("screen");
    }

    /** Each part is one of {@link Scenes}. */
    public void show(String... parts) {
        assertEquals("done", result("{show:{%s}}", String.join(",", parts)));
    }

    public Json sync() {
        return outcome(request("{sync:{}}")).at("owner");
    }

    public Json pushedEvent() {
        return await(frame -> frame.at("owner").value() != null).at("owner");
    }

    /** The oldest news of notifications that has not been waited for. */
    public Json news() {
        return await(frame -> frame.at("notification").value() != null).at("notification");
    }

    /** Returns the news that came ahead of the reply. */
    public Json follow() {
        int id = request(null, Json.of("{follow_notifications:{}}"));
        Json first = await(frame -> frame.at("notification").value() != null || frame.at("reply").value() != null);
        assertEquals("", first.text("reply"));
        assertEquals("done", result(id));
        return first.at("notification");
    }

    /** Asks for a deed to a notification as it was sent. Returns the request's id. */
    public int requestUse(Json notification, String deed) {
        return request("{use_notification:{key:%s,posted_ms:%s,title:%s,deed:%s}}",
                JSONObject.quote(notification.text("key")), notification.text("posted_ms"),
                JSONObject.quote(notification.text("title")), deed);
    }

    /** Checks that the companion holds just these acts of the owner's, and acknowledges them. */
    public void assertActs(String... acts) {
        List<Json> events = sync().list("events");
        assertEquals(Stream.of(acts).map(act -> Json.of(act).toString()).toList(),
                events.stream().map(event -> event.text("act")).toList());
        for (Json event : events) {
            assertEquals("done", result("{ack:{id:'%s'}}", event.text("id")));
        }
    }

    public void tap(String label) {
        tap(read().node(label));
    }

    /** At the centre of a node's bounds. */
    public void tap(Json node) {
        List<Integer> edges = node.list("b").stream().map(Json::number).toList();
        Json centre = Json.of("{x:%d,y:%d}", (edges.get(0) + edges.get(2)) / 2, (edges.get(1) + edges.get(3)) / 2);
        assertEquals("done", result("{gesture:{from:%s,to:%1$s,hold_ms:40,move_ms:0}}", centre));
    }

    public void send(Json message) {
        byte[] body = message.toString().getBytes(UTF_8);
        sendBytes(ByteBuffer.allocate(4 + body.length).putInt(body.length).put(body).array());
    }

    public void sendBytes(byte[] bytes) {
        try {
            socket.getOutputStream().write(bytes);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    public boolean wasHungUpOn() {
        return hungUp;
    }

    /** Returns what was sent before the hang-up and not waited for. */
    public List<Json> awaitHangUp() {
        MainLoop.runUntil("the companion hangs up", this::wasHungUpOn);
        return unread;
    }

    public void hangUp() {
        try {
            socket.close();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private Json await(Predicate<Json> wanted) {
        MainLoop.runUntil("a frame arrives", () -> hungUp || unread.stream().anyMatch(wanted));
        Optional<Json> frame = unread.stream().filter(wanted).findFirst();
        assertFalse("the companion hung up", frame.isEmpty());
        unread.remove(frame.get());
        return frame.get();
    }

    private void receive() {
        try (DataInputStream in = new DataInputStream(socket.getInputStream())) {
            while (true) {
                reading.acquireUninterruptibly();
                reading.release();
                // This decoder refuses malformed UTF-8, as the daemon does.
                String text = UTF_8.newDecoder().decode(ByteBuffer.wrap(in.readNBytes(in.readInt()))).toString();
                if (text.chars().anyMatch(character -> character < ' ')) {
                    throw new IOException("JSON forbids a bare control character");
                }
                if ("{\"changed\":{}}".equals(text)) {
                    changes.incrementAndGet();
                } else if ("{\"changed\":{\"background\":true}}".equals(text)) {
                    backgroundChanges.incrementAndGet();
                } else {
                    unread.add(Json.of("%s", text));
                }
            }
        } catch (IOException e) {
            hungUp = true;
        }
    }
}
