<?xml version="1.0" encoding="utf-8"?>
<LinearLayout xmlns:android="http://schemas.android.com/apk/res/android" style="@style/Column"
    android:background="@drawable/panel" android:padding="7dp">

    <!-- Its height is set from the display's. The weight makes it the part that shrinks. -->
    <FrameLayout android:id="@+id/live_frame" android:layout_width="match_parent" android:layout_height="1dp"
        android:layout_marginBottom="6dp" android:layout_weight="1" android:background="@drawable/box">
        <app.phoned.companion.overlay.PictureView android:id="@+id/live_picture" style="@style/Picture" />
        <TextView android:id="@+id/live_no_picture" style="@style/Text.Soft.NoPicture" />
    </FrameLayout>

    <LinearLayout style="@style/Line">
        <ImageButton android:id="@+id/close_live" android:layout_width="48dp" android:layout_height="52dp"
            android:background="?android:selectableItemBackgroundBorderless"
            android:contentDescription="@string/close" android:src="@drawable/close" />
        <TextView android:id="@+id/live_hint" style="@style/Text.Soft" android:maxLines="2" />
        <app.phoned.companion.overlay.HumanButton android:id="@+id/bring" style="@style/Action"
            android:layout_marginTop="0dp" android:text="@string/bring" />
    </LinearLayout>
</LinearLayout>
