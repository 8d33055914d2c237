<?xml version="1.0" encoding="utf-8"?>
<ScrollView xmlns:android="http://schemas.android.com/apk/res/android"
    android:layout_width="match_parent" android:layout_height="match_parent" android:fitsSystemWindows="true">

    <LinearLayout android:layout_width="match_parent" android:layout_height="wrap_content"
        android:orientation="vertical" android:padding="24dp">

        <TextView android:layout_width="match_parent" android:layout_height="wrap_content"
            android:text="@string/about" android:textAppearance="?android:textAppearanceMedium" />

        <TextView android:id="@+id/status" android:layout_width="match_parent" android:layout_height="wrap_content"
            android:paddingVertical="24dp" android:textAppearance="?android:textAppearanceLarge" />

        <Button android:id="@+id/open_settings" android:layout_width="wrap_content"
            android:layout_height="wrap_content" android:text="@string/open_settings" />

        <TextView android:id="@+id/listener_status" android:layout_width="match_parent"
            android:layout_height="wrap_content" android:paddingVertical="24dp"
            android:textAppearance="?android:textAppearanceLarge" />

        <Button android:id="@+id/open_listener_settings" android:layout_width="wrap_content"
            android:layout_height="wrap_content" android:text="@string/open_listener_settings" />
    </LinearLayout>
</ScrollView>
