<?xml version="1.0" encoding="utf-8"?>
<selector xmlns:android="http://schemas.android.com/apk/res/android">
    <item android:color="@color/on_warning" android:state_activated="true" />
    <item android:color="@color/accent" />
</selector>
