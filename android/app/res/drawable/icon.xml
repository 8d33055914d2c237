<?xml version="1.0" encoding="utf-8"?>
<vector xmlns:android="http://schemas.android.com/apk/res/android"
    android:width="48dp" android:height="48dp" android:viewportWidth="48" android:viewportHeight="48">
    <path android:fillColor="#1F4E79" android:pathData="M24,0a24,24 0 1,0 0,48a24,24 0 1,0 0,-48z" />
    <path android:strokeColor="#FFFFFF" android:strokeLineJoin="round" android:strokeWidth="2.5"
        android:pathData="M16,10h16v28h-16z" />
    <path android:fillColor="#FFFFFF" android:pathData="M24,20.5a3.5,3.5 0 1,0 0,7a3.5,3.5 0 1,0 0,-7z" />
</vector>
