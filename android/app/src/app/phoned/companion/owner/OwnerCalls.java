package app.phoned.companion.owner;

import android.accessibilityservice.AccessibilityService;
import android.graphics.Rect;
import android.os.Handler;
import android.os.Looper;
import android.util.Log;
import android.view.accessibility.AccessibilityEvent;
import app.phoned.companion.calls.CallbackResult;
import app.phoned.companion.calls.Guard;
import app.phoned.companion.link.CallFailure;
import app.phoned.companion.link.Failure;
import app.phoned.companion.link.Outcome;
import app.phoned.companion.link.Server;
import app.phoned.companion.notifications.ListenerNotice;
import app.phoned.companion.overlay.Overlay;
import app.phoned.companion.overlay.Scene;
import java.util.List;

/** The daemon's side of the owner's controls. Calls come on their own threads, and cross to the main one here. */
public final class OwnerCalls {
    private static final int LAYOUT_TIMEOUT_MS = 10_000;

    private final AccessibilityService service;
    private final Owner owner;
    private final Overlay overlay;
    private final Server server;
    private final Attention attention;
    private final Handler main = new Handler(Looper.getMainLooper());
    private final ListenerNotice notice;
    /** As the daemon last gave it. */
    private Scene wanted = Scene.EMPTY;
    private boolean stopped;

    public OwnerCalls(AccessibilityService service, Server server, Owner owner) {
        this.service = service;
        this.owner = owner;
        this.server = server;
        overlay = owner.overlay;
        attention = new Attention(service);
        notice = new ListenerNotice(service, new Step() {
            @Override
            void perform() {
                display(wanted, OwnerCalls.this.owner.state.isPaused());
            }
        });
    }

    /** Main thread. Brings back the Resume button of a phone that was left paused. */
    public void start() {
        ListenerNotice.remove(service);
        display(Scene.EMPTY, owner.state.isPaused());
    }

    /** Main thread. */
    public void stop() {
        stopped = true;
        display(Scene.EMPTY, false);
    }

    /** Takes down what a daemon put up. */
    public void onConnectionEnded() {
        new Step() {
            @Override
            void perform() {
                start();
            }
        }.post();
    }

    /** Main thread. For when the lock or the power may have changed. */
    public void refresh() {
        overlay.refresh();
    }

    /** Main thread. */
    public void onConfigurationChanged() {
        overlay.onConfigurationChanged();
    }

    /** Main thread. The overlay's views send no changes, but Android itself reports its window coming and going. */
    public boolean isAboutOverlay(AccessibilityEvent event) {
        return event.getEventType() == AccessibilityEvent.TYPE_WINDOWS_CHANGED
                && overlay.ownsWindow(event.getWindowId());
    }

    /** Empty when nothing is up. */
    public Rect covered() {
        return overlay.covered();
    }

    public boolean isOwnerActive() {
        return overlay.isInUse();
    }

    public Outcome show(final Scene scene) throws CallFailure, InterruptedException {
        return new Step() {
            @Override
            void perform() {
                // Its daemon may have left while this was queued, and then nobody would take it down.
                if (server.hasDaemon()) {
                    present(scene);
                }
            }

            @Override
            void verify() throws CallFailure {
                if (overlay.isMissing()) {
                    throw new CallFailure(Failure.REJECTED, "Android refused the overlay's window");
                }
            }
        }.await();
    }

    public Outcome moveBanner(final List<Rect> avoid) throws CallFailure, InterruptedException {
        return new Step() {
            @Override
            void perform() throws CallFailure {
                if (overlay.isInUse()) {
                    throw OwnerGuard.inUse();
                }
                overlay.moveClearOf(avoid);
            }

            @Override
            void verify() throws CallFailure {
                if (!overlay.isClearOf(avoid)) {
                    throw new CallFailure(Failure.REJECTED, "the banner has no place that is clear of those");
                }
            }
        }.await();
    }

    public Outcome setPaused(final boolean paused) throws CallFailure, InterruptedException {
        return new Step() {
            @Override
            void perform() {
                owner.setPaused(paused);
                owner.state.save();
            }
        }.await();
    }

    public Outcome describeResume() throws CallFailure, InterruptedException {
        return new Step() {
            @Override
            void perform() {
                // It only waits for the window to settle.
            }

            @Override
            Outcome result() {
                return Outcome.of("resume", overlay.describeResume());
            }
        }.await();
    }

    public Outcome sync() {
        return owner.state.describe();
    }

    public Outcome ack(String id) {
        owner.state.acknowledge(id);
        return Outcome.DONE;
    }

    public Outcome wake(Guard guard) throws CallFailure, InterruptedException {
        attention.wakeAndDismissLock(guard);
        return Outcome.DONE;
    }

    private void present(Scene scene) {
        Scene earlier = overlay.scene();
        owner.state.noteHolders(scene.holders());
        display(scene, owner.state.isPaused());
        if (scene.asksAnew(earlier)) {
            attention.lightScreen();
        }
        if (scene.asksAnew(earlier) || scene.tellsAnew(earlier)) {
            attention.vibrate();
        }
    }

    private void display(Scene scene, boolean paused) {
        wanted = scene;
        notice.show(scene.listeners);
        overlay.show(notice.isBlocked() ? scene.withListenersMarked() : scene, paused);
    }

    /** A change to the overlay, which is done once the window has settled. */
    private abstract class Step implements Runnable {
        private final CallbackResult<Outcome> outcome = new CallbackResult<>();

        abstract void perform() throws CallFailure;

        void verify() throws CallFailure {
            // Most steps cannot fail.
        }

        Outcome result() {
            return Outcome.DONE;
        }

        final void post() {
            main.post(this);
        }

        final Outcome await() throws CallFailure, InterruptedException {
            post();
            return outcome.await(LAYOUT_TIMEOUT_MS, Failure.INTERNAL, "Android did not lay the overlay out");
        }

        @Override
        public final void run() {
            if (stopped) {
                return;
            }
            try {
                perform();
                overlay.whenSettled(new Runnable() {
                    @Override
                    public void run() {
                        conclude();
                    }
                });
            } catch (CallFailure failure) {
                outcome.set(failure.outcome());
            } catch (RuntimeException e) {
                // A crash would take the Resume button with it, and Android would not start the service again.
                Log.w(Server.LOG_TAG, "the overlay failed", e);
                outcome.set(new CallFailure(Failure.INTERNAL, e.toString()).outcome());
            }
        }

        private void conclude() {
            try {
                verify();
                outcome.set(result());
            } catch (CallFailure failure) {
                outcome.set(failure.outcome());
            }
        }
    }
}
