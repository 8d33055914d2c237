package app.phoned.companion.screen;

import android.text.style.ClickableSpan;
import java.util.ArrayList;
import java.util.List;

/** One link in a text, and the nodes that a read lists for it. */
final class Link {
    final ClickableSpan span;
    final int start;
    final int end;
    final List<Node> lines = new ArrayList<>();

    Link(ClickableSpan span, int start, int end) {
        this.span = span;
        this.start = start;
        this.end = end;
    }
}
