package app.phoned.companion.overlay;

import android.accessibilityservice.AccessibilityService;
import android.graphics.Rect;
import android.os.Handler;
import android.os.Looper;
import app.phoned.companion.screen.Lock;
import java.util.List;

/** Keeps the owner's controls in step with the daemon, Pause and the lock. Main thread only, unless stated. */
public final class Overlay implements OverlayRoot.Listener, TalkPanel.Host, LivePanel.Host {
    private static final int TICK_MS = 1_000;
    /** Talk holds up all driving, so one that was opened by accident closes. Its draft stays. */
    private static final int TALK_IDLE_MS = 120_000;

    private final AccessibilityService service;
    private final Controls controls;
    private final OverlayRoot root;
    private final OverlayWindow window;
    private final Mark mark;
    private final Hiding hiding = new Hiding();
    private final Lock lock;
    private final Pictures pictures;
    private final Placement placement = new Placement(false);
    /** For the background mark while it is alone. That may be for hours, so it stays where the owner drags it. */
    private final Placement aside = new Placement(true);
    private final Handler main = new Handler(Looper.getMainLooper());
    private final Runnable tick = new Runnable() {
        @Override
        public void run() {
            refresh();
        }
    };
    private final Runnable talkTimeout = new Runnable() {
        @Override
        public void run() {
            closeTalk();
        }
    };
    /** Null until there is something to show. */
    private Panels panels;
    private Scene scene = Scene.EMPTY;
    private boolean paused;
    private boolean locked;
    private boolean talking;
    /** The phone may change hands while the owner types, and their answer must not go to another agent. */
    private long talkQuestion;
    private boolean talkInBackground;
    /** Whether the live view is open. */
    private boolean watching;
    private boolean touched;
    private volatile boolean inUse;
    private volatile boolean hideable;

    public Overlay(AccessibilityService service, Controls controls, Camera camera) {
        this.service = service;
        this.controls = controls;
        root = new OverlayRoot(service, this);
        window = new OverlayWindow(service, root);
        mark = new Mark(service, tick);
        lock = new Lock(service);
        pictures = new Pictures(camera, tick);
    }

    public Scene scene() {
        return scene;
    }

    public void show(Scene wanted, boolean isPaused) {
        // The reader mark cannot be dragged, so it does not stay where the other panels were put.
        boolean othersLeave = (scene.hasDriver() || paused) && !wanted.hasDriver() && !isPaused;
        if (wanted.asksAnew(scene) || othersLeave) {
            placement.reset();
        }
        boolean keepsBackground = wanted.keepsBackgroundOf(scene);
        // Over the live view the main banner is brief, and its news would go unseen.
        boolean mainTells = wanted.banner != null && wanted.banner.tellsAnew(scene.banner);
        watching &= keepsBackground && (talking || !mainTells);
        if (wanted.marksAnew(scene) || wanted.background != null && !keepsBackground) {
            // A new name moves no window, yet must be on the display before its agent is let in.
            window.unsettle();
            hiding.end();
        }
        scene = wanted;
        paused = isPaused;
        refresh();
    }

    /** Any thread may ask. Empty when nothing is up. */
    public Rect covered() {
        return window.covered();
    }

    /** Whether a finger is on it or Talk is open. Any thread may ask. */
    public boolean isInUse() {
        return inUse;
    }

    /** Whether it only informs: it asks the owner nothing, and is not in use. Any thread may ask. */
    public boolean isHideable() {
        return hideable;
    }

    /** Runs that once the panels have left the display, or at once if they may not be hidden. */
    public void hideBriefly(Runnable then) {
        if (hideable) {
            hiding.begin(panels.view, then);
        } else {
            then.run();
        }
    }

    public void reveal() {
        hiding.end();
    }

    /** True if Android refused the window. */
    public boolean isMissing() {
        return window.frame() == null && !scene.isEmpty();
    }

    /** As JSON, which is empty while the phone is not paused. */
    public String describeResume() {
        return paused && panels != null ? panels.resume().describe() : "{}";
    }

    public boolean ownsWindow(int accessibilityId) {
        return window.hasAccessibilityId(accessibilityId);
    }

    public void whenSettled(Runnable then) {
        window.whenSettled(then);
    }

    /** Starts to move, if there is a place that overlaps none of these. */
    public void moveClearOf(List<Rect> obstacles) {
        if (window.frame() != null && currentPlacement().avoid(obstacles, window.frame(), window.usableArea())) {
            refresh();
        }
    }

    public boolean isClearOf(List<Rect> obstacles) {
        return Placement.isClear(covered(), obstacles);
    }

    /** Views keep the colours, sizes and direction that they were made with, so they are made again. */
    public void onConfigurationChanged() {
        if (panels != null) {
            makePanels(panels.talk.draft());
            placement.reset();
            aside.reset();
            refresh();
        }
    }

    /** Looks at the lock and the clock again. */
    public void refresh() {
        main.removeCallbacks(tick);
        noteLock();
        Scene.Banner addressed = scene.bannerOf(talkInBackground);
        if (talking && (locked || addressed == null || addressed.handedBack || scene.card != null
                || talkInBackground && !watching)) {
            endTalk();
        }
        if (scene.isEmpty() && !paused) {
            window.remove();
            placement.reset();
            // A window that is gone never hears of the finger lifting.
            touched = false;
        } else if (panels == null) {
            makePanels("");
        }
        if (panels != null) {
            panels.show(scene, paused, locked);
            panels.showPictures(pictures, scene, locked);
        }
        showMark();
        if (!scene.isEmpty() || paused) {
            place();
        }
        noteUse();
        if (!scene.isEmpty()) {
            main.postDelayed(tick, untilNextSecond());
        }
    }

    @Override
    public void openTalk(boolean inBackground) {
        if (!talking) {
            Scene.Banner addressed = scene.bannerOf(inBackground);
            talkQuestion = addressed == null ? 0 : addressed.question;
            talkInBackground = inBackground;
        }
        talking = true;
        placement.reset();
        restartTalkTimer();
        refresh();
    }

    @Override
    public void closeTalk() {
        if (talking) {
            endTalk();
        }
        refresh();
    }

    boolean isTalking() {
        return talking;
    }

    @Override
    public boolean isTalkInBackground() {
        return talkInBackground;
    }

    @Override
    public void setWatching(boolean open) {
        watching = open;
        placement.reset();
        refresh();
    }

    boolean isWatching() {
        return watching;
    }

    @Override
    public long question() {
        return talkQuestion;
    }

    @Override
    public void onDraftChanged() {
        restartTalkTimer();
        main.post(tick);
    }

    @Override
    public void onTouched(boolean down) {
        touched = down;
        noteUse();
    }

    @Override
    public void onDraggedTo(int top) {
        if (!talking && window.frame() != null) {
            currentPlacement().moveTo(window.frame().left, top);
            refresh();
        }
    }

    @Override
    public void onBack() {
        closeTalk();
    }

    @Override
    public void onFocused() {
        panels.talk.showKeyboard();
    }

    private void makePanels(String draft) {
        panels = new Panels(service, controls, this, draft);
        root.removeAllViews();
        root.addView(panels.view);
    }

    private void showMark() {
        if (mark.show(scene.approval, locked || talking || scene.card != null)) {
            // A `show` is answered only once the display has caught up with the mark too.
            window.unsettle();
            if (!mark.bounds().isEmpty()) {
                placement.reset();
            }
        }
    }

    private Placement currentPlacement() {
        return panels.isBackgroundMarkAlone() ? aside : placement;
    }

    private void place() {
        Rect area = window.usableArea();
        Rect frame = currentPlacement().frame(panels.fitInto(area), area, mark.bounds());
        if (!frame.equals(window.frame())) {
            panels.disarm();
        }
        // A locked phone may be in a pocket, and may stay locked for hours: only a countdown keeps it lit.
        boolean keepAwake =
                locked ? scene.card != null && !scene.card.needsUnlock : scene.hasDriver() || scene.background != null;
        window.place(frame, talking, keepAwake);
        mark.keepOff(frame);
    }

    /** A dark screen counts as locked: the lock may engage unannounced, and the first lit frame must hide all. */
    private void noteLock() {
        boolean was = locked;
        locked = lock.isEngaged();
        if (locked != was) {
            watching &= !locked;
            controls.onLockChanged();
        }
    }

    private void noteUse() {
        hideable = !scene.isEmpty() && scene.card == null && scene.approval == null && !paused && !touched && !talking
                && !watching;
        if (!hideable) {
            hiding.end();
        }
        if (inUse != (touched || talking)) {
            inUse = !inUse;
            controls.onOwnerActive(inUse);
        }
    }

    private void endTalk() {
        talking = false;
        main.removeCallbacks(talkTimeout);
        panels.talk.hideKeyboard();
    }

    private void restartTalkTimer() {
        main.removeCallbacks(talkTimeout);
        main.postDelayed(talkTimeout, TALK_IDLE_MS);
    }

    private long untilNextSecond() {
        Scene.Question question = scene.card == null ? scene.approval : scene.card;
        long fraction = question == null ? 0 : question.millisLeft() % TICK_MS;
        return fraction == 0 ? TICK_MS : fraction;
    }
}
