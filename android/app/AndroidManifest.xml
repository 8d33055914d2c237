<?xml version="1.0" encoding="utf-8"?>
<manifest xmlns:android="http://schemas.android.com/apk/res/android" package="app.phoned.companion">
    <uses-sdk android:minSdkVersion="30" android:targetSdkVersion="36" />

    <!-- Even a loopback socket takes INTERNET. The app never opens a connection. -->
    <uses-permission android:name="android.permission.INTERNET" />
    <uses-permission android:name="android.permission.USE_LOOPBACK_INTERFACE" />
    <uses-permission android:name="android.permission.POST_NOTIFICATIONS" />
    <uses-permission android:name="android.permission.QUERY_ALL_PACKAGES" />
    <uses-permission android:name="android.permission.VIBRATE" />
    <uses-permission android:name="android.permission.WAKE_LOCK" />

    <!-- Without the back callback, Back reaches Talk as a key on every version. -->
    <application
        android:allowBackup="false"
        android:enableOnBackInvokedCallback="false"
        android:icon="@drawable/icon"
        android:label="@string/app_name"
        android:supportsRtl="true"
        android:theme="@android:style/Theme.DeviceDefault.DayNight">

        <activity android:name=".StatusActivity" android:exported="true">
            <intent-filter>
                <action android:name="android.intent.action.MAIN" />
                <category android:name="android.intent.category.LAUNCHER" />
            </intent-filter>
        </activity>

        <activity
            android:name=".owner.WakeActivity"
            android:excludeFromRecents="true"
            android:exported="false"
            android:showWhenLocked="true"
            android:taskAffinity=""
            android:theme="@android:style/Theme.Translucent.NoTitleBar"
            android:turnScreenOn="true" />

        <!-- The adb shell holds DUMP, so it can open this where a vendor drops the service's own starts. -->
        <activity
            android:name=".TestActivity"
            android:excludeFromRecents="true"
            android:exported="true"
            android:label="@string/test_title"
            android:permission="android.permission.DUMP"
            android:taskAffinity="app.phoned.companion.test"
            android:windowSoftInputMode="stateAlwaysHidden|adjustNothing" />

        <service
            android:name=".CompanionService"
            android:exported="true"
            android:permission="android.permission.BIND_ACCESSIBILITY_SERVICE">
            <intent-filter>
                <action android:name="android.accessibilityservice.AccessibilityService" />
            </intent-filter>
            <meta-data android:name="android.accessibilityservice" android:resource="@xml/service" />
        </service>

        <service
            android:name=".NotificationListener"
            android:exported="true"
            android:permission="android.permission.BIND_NOTIFICATION_LISTENER_SERVICE">
            <intent-filter>
                <action android:name="android.service.notification.NotificationListenerService" />
            </intent-filter>
        </service>

        <provider
            android:name=".TokenProvider"
            android:authorities="app.phoned.companion"
            android:exported="true"
            android:permission="android.permission.DUMP" />
    </application>
</manifest>
