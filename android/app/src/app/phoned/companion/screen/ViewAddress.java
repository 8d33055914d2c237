package app.phoned.companion.screen;

import android.graphics.Rect;
import android.text.style.ClickableSpan;
import android.view.accessibility.AccessibilityNodeInfo;
import android.view.accessibility.AccessibilityWindowInfo;
import app.phoned.companion.link.Call;
import app.phoned.companion.link.CallFailure;
import app.phoned.companion.link.Failure;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Predicate;

/** A view as a read showed it, and the search for that view on the screen as it is now. */
public final class ViewAddress {
    private static final int MAX_TEXTS = 256;

    private final int window;
    private final Rect bounds;
    private final String className;
    private final String id;
    private final List<String> texts;

    public ViewAddress(Call fields) throws CallFailure {
        window = fields.integer("window");
        bounds = fields.rect("bounds");
        className = fields.text("class");
        id = fields.text("id");
        texts = fields.texts("texts", MAX_TEXTS);
    }

    /** The one view that fits and {@code offers} what is wanted. It is enabled and visible. */
    public AccessibilityNodeInfo find(ScreenSource screen, Predicate<AccessibilityNodeInfo> offers) throws CallFailure {
        AccessibilityNodeInfo view = findOnly(screen, offers).info;
        checkUsable(view);
        return view;
    }

    /** Likewise for a link in the view's own text. {@code nth} counts those with these words that a read lists. */
    public ClickableSpan findLink(ScreenSource screen, final String words, long nth) throws CallFailure {
        FetchedNode view = findOnly(screen, new Predicate<AccessibilityNodeInfo>() {
            @Override
            public boolean test(AccessibilityNodeInfo node) {
                return Links.wordsOf(node).contains(words);
            }
        });
        List<ClickableSpan> spans = Links.listedSpans(view, words);
        // Android would click the link of a disabled view.
        checkUsable(view.info);
        if (nth >= spans.size()) {
            throw notFound("the view shows no such link");
        }
        return spans.get((int) nth);
    }

    private FetchedNode findOnly(ScreenSource screen, Predicate<AccessibilityNodeInfo> offers) throws CallFailure {
        NodeWalk walk = walkWindow(screen);
        List<FetchedNode> found = new ArrayList<>();
        for (FetchedNode node : walk.onScreen()) {
            if (isInPlace(node) && offers.test(node.info)) {
                // While the rest of the window was searched, a list may have given this row's view to another row.
                screen.freshWindows();
                FetchedNode fresh = walk.refetch(node);
                if (fresh != null && isInPlace(fresh) && offers.test(fresh.info) && holdsTexts(fresh)) {
                    found.add(fresh);
                }
            }
        }
        if (found.size() != 1) {
            throw notFound(found.isEmpty() ? "no such view offers that" : "several views fit");
        }
        return found.get(0);
    }

    private static void checkUsable(AccessibilityNodeInfo view) throws CallFailure {
        if (!view.isEnabled() || !view.isVisibleToUser()) {
            throw notFound(view.isEnabled() ? "the view is covered" : "the view is disabled");
        }
    }

    private NodeWalk walkWindow(ScreenSource screen) throws CallFailure {
        Rect display = screen.displayBounds();
        List<AccessibilityWindowInfo> windows = screen.freshWindows();
        AccessibilityNodeInfo root = windows.isEmpty() ? screen.activeRoot() : null;
        KeyboardCover cover = KeyboardCover.NONE;
        for (AccessibilityWindowInfo candidate : windows) {
            if (candidate.getId() == window) {
                AccessibilityNodeInfo its = NodeWalk.rootOf(candidate);
                root = ScreenReader.isOwnOverlay(candidate, its) ? null : its;
                cover = KeyboardCover.of(candidate, windows, display);
            }
        }
        if (root == null || windows.isEmpty() && root.getWindowId() != window) {
            throw notFound("the view's window is gone, or does not answer");
        }
        Budget budget = new Budget();
        NodeWalk walk = new NodeWalk(root, cover, display, budget);
        walk.findFixedBars(budget.setAsideForFixedBars());
        if (budget.isTruncated()) {
            throw notFound("the window could not be read whole, so the view may have a twin");
        }
        return walk;
    }

    private boolean isInPlace(FetchedNode node) {
        Node listed = node.listed;
        return !bounds.isEmpty() && bounds.equals(listed.bounds) && className.equals(listed.className)
                && id.equals(listed.id);
    }

    private boolean holdsTexts(FetchedNode node) {
        for (String text : texts) {
            if (!holds(node, text)) {
                return false;
            }
        }
        return true;
    }

    /** It goes by what a read lists, so a password cannot be guessed through it. */
    private static boolean holds(FetchedNode node, String start) {
        if (node.listed != null && (node.listed.text.startsWith(start) || node.listed.description.startsWith(start))) {
            return true;
        }
        for (String link : Links.wordsOf(node.info)) {
            if (node.listed != null && link.startsWith(start)) {
                return true;
            }
        }
        for (FetchedNode child : node.children()) {
            if (holds(child, start)) {
                return true;
            }
        }
        return false;
    }

    private static CallFailure notFound(String why) {
        return new CallFailure(Failure.NOT_FOUND, why);
    }
}
