<?xml version="1.0" encoding="utf-8"?>
<resources>
    <string name="app_name">phoned</string>
    <string name="about">Lets the phoned daemon, and the agents that use it, read this phone\'s screen, tap and type. Only a daemon that was set up over adb can connect. Turn the service off to stop it.</string>
    <string name="service_off">The service is off.</string>
    <string name="port_taken">The service is on, but cannot open its port. Another app may be using it.</string>
    <string name="no_daemon">The service is on. No daemon is connected.</string>
    <string name="connected">The service is on. Connected to %1$s.</string>
    <string name="open_settings">Accessibility settings</string>
</resources>
