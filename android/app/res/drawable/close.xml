<?xml version="1.0" encoding="utf-8"?>
<vector xmlns:android="http://schemas.android.com/apk/res/android"
    android:width="20dp" android:height="20dp" android:viewportWidth="24" android:viewportHeight="24">
    <path android:fillColor="@color/text" android:pathData="M5,6.5l1.5,-1.5l12.5,12.5l-1.5,1.5zM17.5,5l1.5,1.5l-12.5,12.5l-1.5,-1.5z" />
</vector>
