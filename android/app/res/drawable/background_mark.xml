<?xml version="1.0" encoding="utf-8"?>
<selector xmlns:android="http://schemas.android.com/apk/res/android">
    <!-- The agent wants the owner. -->
    <item android:state_activated="true">
        <shape>
            <solid android:color="@color/warning" />
            <stroke android:width="2dp" android:color="@color/on_warning" />
            <corners android:radius="22dp" />
        </shape>
    </item>
    <item android:drawable="@drawable/panel" />
</selector>
