<?xml version="1.0" encoding="utf-8"?>
<vector xmlns:android="http://schemas.android.com/apk/res/android"
    android:width="24dp" android:height="24dp" android:viewportWidth="24" android:viewportHeight="24">
    <path android:strokeColor="@color/accent" android:strokeLineJoin="round" android:strokeWidth="2"
        android:pathData="M2,12c2,-4.2 5.6,-6.5 10,-6.5s8,2.3 10,6.5c-2,4.2 -5.6,6.5 -10,6.5s-8,-2.3 -10,-6.5z" />
    <path android:fillColor="@color/accent" android:pathData="M8.8,12a3.2,3.2 0,1 0,6.4 0a3.2,3.2 0,1 0,-6.4 0z" />
</vector>
