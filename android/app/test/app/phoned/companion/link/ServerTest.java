package app.phoned.companion.link;

import static app.phoned.companion.rig.Daemon.PROTOCOL;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.junit.Assert.assertEquals;
import static org.junit.Assert.assertNotEquals;
import static org.junit.Assert.assertTrue;

import android.os.Build;
import app.phoned.companion.rig.Daemon;
import app.phoned.companion.rig.Json;
import app.phoned.companion.rig.MainLoop;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.CountDownLatch;
import java.util.stream.Stream;
import org.junit.After;
import org.junit.Before;
import org.junit.Test;
import org.junit.runner.RunWith;
import org.robolectric.RobolectricTestRunner;

@RunWith(RobolectricTestRunner.class)
public final class ServerTest {
    private static final String TOKEN = "c0ffee";
    /** Longer than a test waits, so that no hang-up can be put down to a timeout. */
    private static final int NEVER_MS = 600_000;

    private final RecordingPhone phone = new RecordingPhone();
    private final List<Throwable> crashes = new CopyOnWriteArrayList<>();
    private Server server;

    @Before
    public void watchForCrashes() {
        Thread.setDefaultUncaughtExceptionHandler((thread, error) -> crashes.add(error));
    }

    /** On a phone, an exception that ends any thread ends the service. */
    @After
    public void stop() {
        server.stop();
        Thread.setDefaultUncaughtExceptionHandler(null);
        assertEquals(List.of(), crashes);
    }

    @Test
    public void welcomesADaemonThatKnowsTheToken() {
        Json welcome = new Daemon(listen()).shakeHands(TOKEN, "desk", PROTOCOL);
        assertEquals(PROTOCOL, welcome.number("protocol"));
        assertEquals(Version.CODE, welcome.number("app_version"));
        assertEquals(Build.VERSION.SDK_INT, welcome.number("api_level"));
        assertEquals(420, welcome.number("density_dpi"));
    }

    @Test
    public void saysNothingToAWrongReflectedOrReplayedProof() {
        int port = listen();
        Daemon wrong = new Daemon(port);
        String firstNonce = wrong.greet();
        wrong.prove(Daemon.mac("guess", "daemon", firstNonce), "desk", PROTOCOL);
        Daemon reflected = new Daemon(port);
        reflected.prove(Daemon.mac(TOKEN, "companion", reflected.greet()), "desk", PROTOCOL);
        Daemon replayed = new Daemon(port);
        assertNotEquals(firstNonce, replayed.greet());
        replayed.prove(Daemon.mac(TOKEN, "daemon", firstNonce), "desk", PROTOCOL);
        for (Daemon stranger : List.of(wrong, reflected, replayed)) {
            assertEquals(List.of(), stranger.awaitHangUp());
        }
        assertEquals(List.of(), phone.log);
    }

    @Test
    public void saysNothingToGarbage() {
        int port = listen();
        for (String bytes : List.of("GET / HTTP/1.1\r\n\r\n", "\0\0\0\2[]", "\0\0\0\0", "\0\0\4\1", "\uffff\0",
                "\0\0\0\27{\"hello\":{\"nonce\":\"x\"}}", "\0\0\0\16{\"request\":{}}", "\0\0\4\0" + "[".repeat(1024))) {
            Daemon stranger = new Daemon(port);
            stranger.sendBytes(bytes.getBytes(UTF_8));
            assertEquals(List.of(), stranger.awaitHangUp());
        }
        assertEquals("done", Daemon.welcomed(port, TOKEN, "desk").result("{ping:{}}"));
    }

    @Test
    public void aCrowdOfStrangersIsBoundedAndKeepsNoDaemonOut() {
        int port = listen();
        Daemon daemon = new Daemon(port);
        String nonce = daemon.greet();
        List<Daemon> crowd = Stream.generate(() -> new Daemon(port)).limit(3 * PendingHandshakes.CAPACITY).toList();
        MainLoop.runUntil("the crowd is thinned",
                () -> crowd.stream().filter(stranger -> !stranger.wasHungUpOn()).count() < PendingHandshakes.CAPACITY);
        daemon.prove(Daemon.mac(TOKEN, "daemon", nonce), "desk", PROTOCOL);
        assertEquals("done", daemon.result("{ping:{}}"));
        assertEquals("done", Daemon.welcomed(port, TOKEN, "desk").result("{ping:{}}"));
    }

    @Test
    public void dropsAnUnfinishedHandshake() {
        Daemon stranger = new Daemon(listen(new Server(phone, 50, NEVER_MS)));
        assertEquals(List.of(), stranger.awaitHangUp());
    }

    @Test
    public void dropsASilentDaemon() {
        Daemon daemon = new Daemon(listen(new Server(phone, NEVER_MS, 50)));
        daemon.shakeHands(TOKEN, "desk", PROTOCOL);
        assertEquals(List.of(), daemon.awaitHangUp());
        MainLoop.runUntil("the phone is told", () -> phone.log.contains("left"));
    }

    @Test
    public void tellsASecondDaemonWhoIsServedUntilThatOneLeaves() {
        int port = listen();
        Daemon first = Daemon.welcomed(port, TOKEN, "desk");
        Daemon second = new Daemon(port);
        assertEquals("desk daemon", second.shakeHands(TOKEN, "laptop", PROTOCOL).text("busy_with"));
        second.awaitHangUp();
        assertEquals("done", first.result("{ping:{}}"));
        first.hangUp();
        MainLoop.runUntil("the first has left", () -> !server.hasDaemon());
        assertEquals("done", Daemon.welcomed(port, TOKEN, "laptop").result("{ping:{}}"));
    }

    @Test
    public void aReturningDaemonReplacesItsConnectionAndItsQueuedInput() {
        int port = listen();
        Daemon old = Daemon.welcomed(port, TOKEN, "desk");
        old.request("{block:{}}");
        old.request("{queued:{}}");
        assertEquals("done", old.result("{ping:{}}"));
        MainLoop.runUntil("the first input runs", () -> phone.log.contains("block"));
        Daemon returned = Daemon.welcomed(port, TOKEN, "desk");
        old.awaitHangUp();
        phone.unblock.countDown();
        assertEquals("done", returned.result("{fresh:{}}"));
        assertEquals(List.of("desk daemon arrived", "block", "desk daemon arrived", "fresh"), phone.log);
    }

    @Test
    public void anotherProtocolIsToldOursAndDisplacesNobody() {
        int port = listen();
        Daemon served = Daemon.welcomed(port, TOKEN, "desk");
        Daemon newer = new Daemon(port);
        assertEquals(PROTOCOL, newer.shakeHands(TOKEN, "desk", PROTOCOL + 1).number("protocol"));
        newer.awaitHangUp();
        assertEquals("done", served.result("{ping:{}}"));
    }

    @Test
    public void readsGoOnWhileAnInputRuns() {
        Daemon daemon = Daemon.welcomed(listen(), TOKEN, "desk");
        int input = daemon.request("{block:{}}");
        assertEquals("done", daemon.result("{read:{}}"));
        phone.unblock.countDown();
        assertEquals("done", daemon.result(input));
    }

    @Test
    public void aMalformedOrCrashingCallFailsAlone() {
        Daemon daemon = Daemon.welcomed(listen(), TOKEN, "desk");
        assertEquals("bad_request", daemon.result("{}"));
        assertEquals("bad_request", daemon.result("{read:3}"));
        assertEquals("internal", daemon.result("{crash:{}}"));
        assertEquals("done", daemon.result("{read:{}}"));
        daemon.sendBytes(new byte[] {0, 0x10, 0, 1});
        assertEquals(List.of(), daemon.awaitHangUp());
    }

    @Test
    public void hangsUpOnAFrameThatWouldOverflowTheStack() {
        Daemon daemon = Daemon.welcomed(listen(), TOKEN, "desk");
        daemon.sendBytes(("\0\20\0\0{a:" + "[".repeat((1 << 20) - 3)).getBytes(UTF_8));
        assertEquals(List.of(), daemon.awaitHangUp());
    }

    @Test
    public void coalescesABurstOfChanges() {
        Daemon daemon = Daemon.welcomed(listen(), TOKEN, "desk");
        int burst = 100_000;
        for (int i = 0; i < burst; i++) {
            server.screenChanged();
        }
        MainLoop.runUntil("a change arrives", () -> daemon.changes.get() > 0);
        assertEquals("done", daemon.result("{ping:{}}"));
        assertTrue(daemon.changes.get() < burst / 10);
    }

    @Test
    public void listensOnceATakenPortIsFree() throws IOException {
        server = new Server(phone, NEVER_MS, NEVER_MS);
        int port;
        try (ServerSocket squatter = new ServerSocket(0, 1, InetAddress.getByName("127.0.0.1"))) {
            port = squatter.getLocalPort();
            server.start(port);
            MainLoop.runUntil("listening fails", () -> phone.log.contains("cannot listen"));
        }
        MainLoop.runUntil("the server listens", () -> phone.port > 0);
        assertEquals(port, phone.port);
    }

    private int listen() {
        return listen(new Server(phone, NEVER_MS, NEVER_MS));
    }

    private int listen(Server unstarted) {
        server = unstarted;
        server.start(0);
        MainLoop.runUntil("the server listens", () -> phone.port > 0);
        return phone.port;
    }

    private static final class RecordingPhone implements Phone {
        final List<String> log = new CopyOnWriteArrayList<>();
        final CountDownLatch unblock = new CountDownLatch(1);
        volatile int port;

        @Override
        public String token() {
            return TOKEN;
        }

        @Override
        public int densityDpi() {
            return 420;
        }

        @Override
        public void onListening(int listeningOn) {
            port = listeningOn;
        }

        @Override
        public void onCannotListen() {
            log.add("cannot listen");
        }

        @Override
        public void onDaemonConnected(String name) {
            log.add(name + " arrived");
        }

        @Override
        public void onDaemonDisconnected() {
            log.add("left");
        }

        @Override
        public Outcome serve(Call call) throws InterruptedException {
            log.add(call.name());
            if ("block".equals(call.name())) {
                unblock.await();
            } else if ("crash".equals(call.name())) {
                throw new IllegalStateException("crash");
            }
            return Outcome.DONE;
        }
    }
}
