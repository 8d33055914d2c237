<?xml version="1.0" encoding="utf-8"?>
<!-- It is one button, so it keeps its size at any font size. The button is clear, and lies over the words. -->
<FrameLayout xmlns:android="http://schemas.android.com/apk/res/android" android:layout_width="match_parent"
    android:layout_height="48dp" android:background="@drawable/background_mark">

    <LinearLayout style="@style/Column" android:layout_gravity="center_vertical"
        android:importantForAccessibility="noHideDescendants" android:paddingHorizontal="16dp">
        <TextView android:id="@+id/background_status" style="@style/Text.Label" android:textColor="@color/status"
            android:textSize="12dp" />
        <TextView android:id="@+id/background_name" style="@style/Text.Name" android:fallbackLineSpacing="false"
            android:textSize="14dp" />
    </LinearLayout>

    <app.phoned.companion.overlay.HumanButton android:id="@+id/open_live" android:layout_width="match_parent"
        android:layout_height="match_parent" android:background="@null" android:stateListAnimator="@null" />
</FrameLayout>
