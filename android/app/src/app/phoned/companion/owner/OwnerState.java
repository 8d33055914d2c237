package app.phoned.companion.owner;

import android.content.Context;
import android.content.SharedPreferences;
import android.util.Log;
import app.phoned.companion.link.Outcome;
import app.phoned.companion.link.Secrets;
import app.phoned.companion.link.Server;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import org.json.JSONArray;
import org.json.JSONException;
import org.json.JSONObject;

/** What must outlast the process: Pause, a Stop that the daemon has yet to honour, and unacknowledged events. */
final class OwnerState {
    /** From this many events on, Talk is refused, which leaves room for the acts that cannot be. */
    private static final int MAX_EVENTS_FOR_TALK = 200;
    private static final int MAX_EVENTS = 500;
    private static final int ID_CHARS = 32;

    private final SharedPreferences store;
    private final List<JSONObject> oldestFirst = new ArrayList<>();
    private volatile boolean paused;
    /** The id of the Stop that is in force, or null. */
    private volatile String stopId;
    /** Those who had a banner when Stop was pressed. It is stored one to a line, since no name has a line break. */
    private List<String> stoppedAgents;

    OwnerState(Context context) {
        store = context.getSharedPreferences("owner", Context.MODE_PRIVATE);
        paused = store.getBoolean("paused", false);
        stopId = store.getString("stop_id", null);
        stoppedAgents = Arrays.asList(store.getString("stopped_agents", "").split("\n", -1));
        try {
            JSONArray events = new JSONArray(store.getString("events", "[]"));
            for (int i = 0; i < events.length(); i++) {
                oldestFirst.add(events.getJSONObject(i));
            }
        } catch (JSONException e) {
            Log.w(Server.LOG_TAG, "the stored events are unreadable");
        }
    }

    /** {@code fields} is the inside of a JSON object. */
    static JSONObject event(String act, String fields) {
        String id = Secrets.random().substring(0, ID_CHARS);
        try {
            return new JSONObject("{\"id\":\"" + id + "\",\"act\":{\"" + act + "\":{" + fields + "}}}");
        } catch (JSONException e) {
            throw new IllegalArgumentException("malformed fields for " + act, e);
        }
    }

    boolean isPaused() {
        return paused;
    }

    boolean isStopped() {
        return stopId != null;
    }

    /** Takes effect at once, and waits for no disk: {@link #add} or {@link #save} must follow. */
    void setPaused(boolean wanted) {
        paused = wanted;
    }

    synchronized void addStop(JSONObject event, List<String> agents) {
        stopId = event.optString("id");
        stoppedAgents = agents;
        add(event);
    }

    /** A Stop is for both displays, so it ends with the last of its agents' banners. */
    synchronized void noteHolders(List<String> holders) {
        if (isStopped() && Collections.disjoint(stoppedAgents, holders)) {
            stopId = null;
            save();
        }
    }

    synchronized boolean hasRoomForTalk() {
        return oldestFirst.size() < MAX_EVENTS_FOR_TALK;
    }

    synchronized void add(JSONObject event) {
        if (oldestFirst.size() >= MAX_EVENTS) {
            dropOldestPress();
        }
        oldestFirst.add(event);
        save();
    }

    synchronized void acknowledge(String id) {
        if (id.equals(stopId)) {
            stopId = null;
        }
        for (int i = 0; i < oldestFirst.size(); i++) {
            if (id.equals(oldestFirst.get(i).optString("id"))) {
                oldestFirst.remove(i);
                break;
            }
        }
        save();
    }

    synchronized Outcome describe() {
        return Outcome.of("owner", "{\"paused\":" + paused + ",\"events\":" + new JSONArray(oldestFirst) + "}");
    }

    /** One write holds it all, so Pause and its event are never stored apart. With a full disk, memory still serves. */
    synchronized void save() {
        store.edit()
                .putBoolean("paused", paused)
                .putString("stop_id", stopId)
                .putString("stopped_agents", String.join("\n", stoppedAgents))
                .putString("events", new JSONArray(oldestFirst).toString())
                .commit();
    }

    /** Hundreds of later presses have overtaken it. A message is never dropped. */
    private void dropOldestPress() {
        int index = 0;
        while (oldestFirst.get(index).optJSONObject("act").has("talk")) {
            index++;
        }
        oldestFirst.remove(index);
    }
}
