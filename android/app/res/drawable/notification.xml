<?xml version="1.0" encoding="utf-8"?>
<!-- The status bar keeps only an icon's shape, so the launcher's would be a plain disc. -->
<vector xmlns:android="http://schemas.android.com/apk/res/android"
    android:width="24dp" android:height="24dp" android:viewportWidth="24" android:viewportHeight="24">
    <path android:strokeColor="#FFFFFF" android:strokeLineJoin="round" android:strokeWidth="2"
        android:pathData="M6,2h12v20h-12z" />
    <path android:fillColor="#FFFFFF" android:pathData="M12,9.5a2.5,2.5 0 1,0 0,5a2.5,2.5 0 1,0 0,-5z" />
</vector>
