package app.phoned.companion;

import android.app.Notification;
import android.service.notification.StatusBarNotification;
import app.phoned.companion.rig.ChatApps;
import app.phoned.companion.rig.Device;
import app.phoned.companion.rig.Json;
import app.phoned.companion.rig.MainLoop;
import app.phoned.companion.rig.Shade;
import java.util.Comparator;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.json.JSONException;
import org.json.JSONObject;

/** The lines of the host's stdin that concern notifications and the lock. */
final class HostNotifications {
    private static final String OK = "owner ok";

    private final Device device;
    private final ChatApps apps;

    HostNotifications(Device device) {
        this.device = device;
        apps = new ChatApps(device.shade);
    }

    /** Empty if the line is not one of these. By then the companion has heard of what the line did. */
    Optional<String> answer(String line) {
        try {
            Optional<String> answer = Optional.ofNullable(perform(line));
            answer.ifPresent(ignored -> MainLoop.turn());
            return answer;
        } catch (JSONException | IllegalArgumentException e) {
            return Optional.of("owner failed: " + e.getMessage());
        }
    }

    private String perform(String line) throws JSONException {
        if (line.startsWith("notify ")) {
            apps.post(argumentOf(line));
            return OK;
        }
        if (line.startsWith("cancel ")) {
            return apps.cancel(argumentOf(line)) ? OK : "owner failed: no such notification is showing";
        }
        return switch (line) {
            case "listener on" -> ok(device.shade::turnListenerOn);
            case "listener off" -> ok(device.shade::turnListenerOff);
            case "lock" -> ok(() -> device.setLocked(true));
            case "unlock" -> ok(() -> device.setLocked(false));
            case "used" -> OK + " " + apps.used();
            case "reports" -> OK + " " + reports();
            default -> null;
        };
    }

    private static String ok(Runnable act) {
        act.run();
        return OK;
    }

    private static Json argumentOf(String line) throws JSONException {
        return new Json(new JSONObject(line.substring(line.indexOf(' '))));
    }

    private static String reports() {
        return Stream.of(Shade.manager().getActiveNotifications())
                .sorted(Comparator.comparingLong(StatusBarNotification::getPostTime))
                .map(own -> "{\"title\":" + quoted(own, Notification.EXTRA_TITLE)
                        + ",\"text\":" + quoted(own, Notification.EXTRA_BIG_TEXT) + "}")
                .collect(Collectors.joining(",", "[", "]"));
    }

    private static String quoted(StatusBarNotification own, String extra) {
        return JSONObject.quote(own.getNotification().extras.getCharSequence(extra, "").toString());
    }
}
