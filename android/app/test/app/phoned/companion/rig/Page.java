package app.phoned.companion.rig;

import android.content.Context;
import android.graphics.Rect;
import android.view.View;
import android.view.accessibility.AccessibilityNodeInfo;
import android.view.accessibility.AccessibilityNodeProvider;
import java.util.ArrayList;
import java.util.List;

/** A view whose children are made up by a provider, as those of a web page or of Compose are. */
public final class Page extends View {
    public static final int ROOT = AccessibilityNodeProvider.HOST_VIEW_ID;
    public static final String WEB_VIEW = "android.webkit.WebView";

    private final List<Part> parts = new ArrayList<>();
    private final String className;

    private record Part(int parent, CharSequence text, Rect bounds, boolean visible) {}

    public Page(Context context, String className) {
        super(context);
        this.className = className;
    }

    /** Returns its id. */
    public int add(int parent, CharSequence text, Rect bounds, boolean visible) {
        parts.add(new Part(parent, text, bounds, visible));
        return parts.size() - 1;
    }

    /** Adds more text below the screen than a read lists. Long texts, since thousands of rows would be slow. */
    public void addTooMuchBelow() {
        for (int row = 0; row < 4; row++) {
            add(ROOT, "x".repeat(90_000), new Rect(0, 2400, 1080, 2400), true);
        }
    }

    @Override
    public AccessibilityNodeProvider getAccessibilityNodeProvider() {
        return new AccessibilityNodeProvider() {
            @Override
            public AccessibilityNodeInfo createAccessibilityNodeInfo(int id) {
                return describe(id);
            }
        };
    }

    private AccessibilityNodeInfo describe(int id) {
        AccessibilityNodeInfo node = new AccessibilityNodeInfo(this, id);
        if (id == ROOT) {
            onInitializeAccessibilityNodeInfo(node);
            node.setClassName(className);
        } else {
            Part part = parts.get(id);
            node.setParent(this, part.parent());
            node.setClassName(View.class.getName());
            node.setText(part.text());
            node.setBoundsInScreen(part.bounds());
            node.setVisibleToUser(part.visible());
        }
        for (int child = 0; child < parts.size(); child++) {
            if (parts.get(child).parent() == id) {
                node.addChild(this, child);
            }
        }
        return node;
    }
}
