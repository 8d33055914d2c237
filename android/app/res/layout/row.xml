<?xml version="1.0" encoding="utf-8"?>
<LinearLayout xmlns:android="http://schemas.android.com/apk/res/android"
    android:layout_width="match_parent" android:layout_height="wrap_content" android:paddingVertical="2dp">

    <TextView style="@style/Text" android:layout_width="wrap_content" android:layout_marginEnd="8dp"
        android:importantForAccessibility="no" android:text="•" />

    <TextView android:id="@+id/row_text" style="@style/Text" />
</LinearLayout>
