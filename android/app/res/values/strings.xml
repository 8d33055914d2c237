<?xml version="1.0" encoding="utf-8"?>
<resources>
    <string name="app_name">phoned</string>
    <string name="about">Lets the phoned daemon, and the agents that use it, read this phone\'s screen, tap and type. Only a daemon that was set up over adb can connect. Turn the service off to stop it.</string>
    <string name="service_off">The service is off.</string>
    <string name="port_taken">The service is on, but cannot open its port. Another app may be using it.</string>
    <string name="no_daemon">The service is on. No daemon is connected.</string>
    <string name="connected">The service is on. Connected to %1$s.</string>
    <string name="open_settings">Accessibility settings</string>
    <string name="listener_on">Notification access is on.</string>
    <string name="listener_waiting">Notification access is on, but Android has not started it yet.</string>
    <string name="listener_off">Notification access is off.</string>
    <string name="open_listener_settings">Notification access</string>

    <string name="channel_results">Results of tasks</string>
    <string name="channel_failures">Tasks that failed</string>
    <string name="channel_listeners">Who reads notifications</string>
    <string name="listeners_title">Reading your notifications</string>

    <string name="test_title">Self-test</string>
    <string name="test_about">The doctor taps and types here. Nothing on this screen changes the phone.</string>
    <string name="test_button">Count</string>
    <string name="test_count">Count: %1$s</string>
    <string name="test_hint">Sample</string>
    <string name="test_sensitive">Sensitive field</string>
    <string name="test_notes">Notes</string>
    <string name="test_bottom">Bottom</string>

    <string name="quoted">“%1$s”</string>
    <string name="seconds">%1$d s</string>
    <string name="minutes_seconds">%1$d:%2$02d</string>

    <string name="card_title">An agent wants to use your phone</string>
    <string name="card_title_background">An agent wants to work in the background</string>
    <string name="card_background">You keep your screen. It uses your apps on a display of its own.</string>
    <string name="card_unlock">Unlock your phone for an agent</string>
    <string name="card_hint">It starts when the countdown ends.</string>
    <string name="card_hint_grants">If you wait, it starts without extra permissions.</string>
    <string name="card_hint_grants_locked">It starts when the countdown ends. Unlock to see what else it asks for.</string>
    <string name="card_hint_standing">If you wait, it starts with what you already let it do.</string>
    <string name="card_hint_unlock">It cannot get past your lock, so it is waiting for you.</string>
    <string name="grants">“Go ahead” also lets it</string>
    <string name="standing">You already let it</string>
    <string name="dont_ask">Don\'t ask for an hour</string>
    <string name="go">Go ahead</string>
    <string name="busy">I\'m busy, don\'t control</string>
    <string name="busy_background">I\'m busy, don\'t start</string>

    <string name="in_control">In control</string>
    <string name="asks_you">Asks you</string>
    <string name="handed_back">Over to you</string>
    <string name="paused">Paused</string>
    <string name="with_waiting">%1$s · %2$d waiting</string>
    <string name="an_agent">An agent</string>
    <string name="all_agents">All agents</string>
    <string name="now">Now</string>
    <string name="last">Last</string>
    <string name="nothing_yet">…</string>
    <string name="message">The agent says</string>
    <string name="needs">You are needed</string>
    <string name="pause">Pause</string>
    <string name="resume">Resume</string>
    <string name="talk">Talk</string>
    <string name="stop">Stop</string>

    <string name="in_background">In the background</string>
    <string name="has_message">Has a message</string>
    <string name="open_live">Open the live view. %1$s: %2$s</string>
    <string name="bring">Bring it to my screen</string>
    <string name="live_locked">Unlock to see its display.</string>
    <string name="live_no_display">It has no display yet.</string>
    <string name="picture">A picture of the background display</string>
    <string name="no_picture">No picture of the background display can be taken.</string>

    <string name="reading">Reading</string>
    <string name="reading_with_hint">Reading · touch to pause</string>
    <string name="one_other">and 1 other</string>
    <string name="others">and %1$d others</string>
    <string name="listening">Reading notifications</string>
    <string name="listening_with_hint">Reading notifications · touch to pause</string>
    <string name="reading_both">Reading the screen and notifications</string>
    <string name="reading_both_with_hint">Screen and notifications · touch to pause</string>
    <string name="readers_counted">%1$d reading the screen</string>
    <string name="listeners_counted">%1$d reading notifications</string>
    <string name="both_counted">%1$d reading the screen or notifications</string>
    <string name="readers_named">%1$s: %2$s</string>
    <string name="readers_pause">Pause all agents. %1$s</string>

    <string name="draft">Message the agent</string>
    <string name="send">Send</string>
    <string name="close">Close</string>
    <string name="talk_refused">Not sent: too many are still undelivered.</string>

    <string name="approval_title">Allow this?</string>
    <string name="approval_hint">No answer counts as Deny.</string>
    <string name="approval_locked">An agent needs your approval. Unlock to see what for.</string>
    <string name="approval_background">On the background display, not your screen</string>
    <string name="allow_once">Allow once</string>
    <string name="allow_for_task">Allow for this task</string>
    <string name="allow_always">Always allow this control in this app</string>
    <string name="deny">Deny</string>
</resources>
