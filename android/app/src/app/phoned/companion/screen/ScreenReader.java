package app.phoned.companion.screen;

import android.graphics.Rect;
import android.os.SystemClock;
import android.util.JsonWriter;
import android.view.accessibility.AccessibilityNodeInfo;
import android.view.accessibility.AccessibilityWindowInfo;
import app.phoned.companion.link.Outcome;
import java.io.IOException;
import java.io.StringWriter;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/** Answers a read: every window of one display but the app's own overlays, fetched afresh. */
public final class ScreenReader {
    private static final String OWN_PACKAGE = "app.phoned.companion";
    /** A status bar, camera cut-out included, is thinner than this share of the display's longer side. */
    private static final int STATUS_BAR_MAX_SHARE = 12;

    private final ScreenSource source;
    private final ChangeFilter changes;

    public ScreenReader(ScreenSource source, ChangeFilter changes) {
        this.source = source;
        this.changes = changes;
    }

    /** {@code root} may be null. */
    static boolean isOwnOverlay(AccessibilityWindowInfo window, AccessibilityNodeInfo root) {
        return window.getType() == AccessibilityWindowInfo.TYPE_ACCESSIBILITY_OVERLAY
                && root != null
                && OWN_PACKAGE.equals(String.valueOf(root.getPackageName()));
    }

    public Outcome read(PhoneState state, boolean skipWindows) throws IOException {
        Rect display = source.displayBounds();
        Budget budget = new Budget();
        StringWriter text = new StringWriter();
        try (JsonWriter json = new JsonWriter(text)) {
            json.beginObject()
                    .name("width").value(display.width())
                    .name("height").value(display.height())
                    .name("rotation").value(source.display().getRotation());
            if (!source.isMain()) {
                json.name("display_id").value(source.id());
            }
            state.write(json, budget);
            json.name("windows").beginArray();
            boolean offScreenCut = false;
            // The main display shows the lock screen. No other does, so what is on it must be withheld.
            boolean withheld = !source.isMain() && (state.locked || state.screenOff);
            if (skipWindows && source.isMain()) {
                changes.ignoreStatusBars(statusBars(source.freshWindows(), display));
            } else if (!skipWindows && !withheld) {
                // The views on the screen come first, in all windows, so that nothing else can use up their budget.
                List<FetchedWindow> windows = fetchOnScreen(display, budget);
                offScreenCut = !fetchRest(windows, budget);
                new TreeWriter(json, display).write(windows);
            }
            json.endArray();
            if (offScreenCut) {
                json.name("off_screen_cut").value(true);
            }
            json.name("truncated").value(budget.isTruncated())
                    .name("uptime_ms").value(SystemClock.elapsedRealtime())
                    .endObject();
        }
        return Outcome.of("screen", text.toString());
    }

    /** Adds links, fixed bars and what web pages have off the screen. False if not all of the last fitted. */
    private static boolean fetchRest(List<FetchedWindow> windows, Budget budget) {
        Links links = new Links(budget);
        List<NodeWalk> walks = new ArrayList<>();
        for (FetchedWindow window : windows) {
            if (window.walk != null) {
                links.addTo(window.walk.onScreen());
                walks.add(window.walk);
            }
        }
        Budget search = budget.setAsideForFixedBars();
        for (NodeWalk walk : walks) {
            walk.findFixedBars(search);
        }
        Budget spare = budget.setAsideForOffScreen();
        for (NodeWalk walk : walks) {
            walk.listOffScreen(spare);
        }
        return !spare.isTruncated();
    }

    private List<FetchedWindow> fetchOnScreen(Rect display, Budget budget) {
        List<FetchedWindow> fetched = new ArrayList<>();
        List<AccessibilityWindowInfo> windows = source.freshWindows();
        Set<Integer> overlays = new HashSet<>();
        AccessibilityWindowInfo focused = source.focusedAmong(windows);
        for (AccessibilityWindowInfo window : windows) {
            AccessibilityNodeInfo root = budget.mayFetch() ? NodeWalk.rootOf(window) : null;
            if (isOwnOverlay(window, root)) {
                overlays.add(window.getId());
                continue;
            }
            boolean isFocused = window.equals(focused);
            // Android has one active window, which is on the display that the owner is using.
            boolean isActive = source.isMain() ? window.isActive() : isFocused;
            // Decorations such as a split-screen divider may never have a root.
            if (root == null && (isActive || window.getType() == AccessibilityWindowInfo.TYPE_APPLICATION)) {
                budget.markTruncated();
            }
            KeyboardCover cover = KeyboardCover.of(window, windows, display);
            fetched.add(new FetchedWindow(window, isFocused, isActive, root, cover, display, budget));
        }
        if (source.isMain()) {
            changes.ignoreOverlays(overlays);
            changes.ignoreStatusBars(statusBars(windows, display));
        }

        // The list is empty until the window manager's first report, just after a reader connects.
        AccessibilityNodeInfo active = windows.isEmpty() ? source.activeRoot() : null;
        if (active != null) {
            fetched.add(new FetchedWindow(null, true, true, active, KeyboardCover.NONE, display, budget));
        }
        return fetched;
    }

    private static Set<Integer> statusBars(List<AccessibilityWindowInfo> windows, Rect display) {
        Set<Integer> ids = new HashSet<>();
        for (AccessibilityWindowInfo window : windows) {
            if (isStatusBar(window, display)) {
                ids.add(window.getId());
            }
        }
        return ids;
    }

    /** Known by its shape, since its title is translated and vendors change its ids. */
    private static boolean isStatusBar(AccessibilityWindowInfo window, Rect display) {
        Rect bounds = TreeWriter.boundsOf(window, display);
        return window.getType() == AccessibilityWindowInfo.TYPE_SYSTEM
                && bounds.top == 0
                && bounds.width() == display.width()
                && bounds.height() * STATUS_BAR_MAX_SHARE <= Math.max(display.width(), display.height());
    }
}
