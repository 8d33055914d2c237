<?xml version="1.0" encoding="utf-8"?>
<LinearLayout xmlns:android="http://schemas.android.com/apk/res/android" style="@style/Column.Sheet">

    <LinearLayout style="@style/Line">
        <TextView style="@style/Text.Title" android:text="@string/approval_title" />
        <TextView android:id="@+id/approval_time" style="@style/Text.Clock" />
    </LinearLayout>

    <ScrollView android:id="@+id/approval_details" style="@style/Details">
        <LinearLayout style="@style/Column">
            <TextView android:id="@+id/approval_background" style="@style/Text.Label" android:maxLines="3"
                android:text="@string/approval_background" />
            <LinearLayout style="@style/Column.Box">
                <TextView android:id="@+id/question" style="@style/Text" android:textSize="16sp" />
            </LinearLayout>
            <LinearLayout android:id="@+id/facts" style="@style/Column.Box" android:backgroundTint="@color/warning" />
            <!-- Its height is fixed, so that no button moves when the picture comes. -->
            <FrameLayout android:id="@+id/approval_frame" android:layout_width="match_parent"
                android:layout_height="132dp" android:layout_marginTop="8dp" android:background="@drawable/box">
                <app.phoned.companion.overlay.PictureView android:id="@+id/approval_picture" style="@style/Picture" />
                <TextView android:id="@+id/approval_no_picture" style="@style/Text.Soft.NoPicture" />
            </FrameLayout>
        </LinearLayout>
    </ScrollView>

    <TextView android:id="@+id/approval_hint" style="@style/Text.Soft.Hint" />

    <LinearLayout style="@style/Line.Actions">
        <Button android:id="@+id/deny" style="@style/Action" android:layout_width="0dp" android:layout_weight="1"
            android:text="@string/deny" />
        <app.phoned.companion.overlay.HumanButton android:id="@+id/allow_once" style="@style/Action.Primary"
            android:layout_width="0dp" android:layout_weight="1" android:layout_marginStart="8dp"
            android:text="@string/allow_once" />
    </LinearLayout>

    <!-- These share a row, because in landscape a third row would leave the question no room. -->
    <LinearLayout style="@style/Line.Actions" android:layout_marginTop="0dp">
        <app.phoned.companion.overlay.HumanButton android:id="@+id/allow_for_task" style="@style/Action"
            android:layout_width="0dp" android:layout_weight="1" android:text="@string/allow_for_task" />
        <app.phoned.companion.overlay.HumanButton android:id="@+id/allow_always" style="@style/Action"
            android:layout_width="0dp" android:layout_weight="1" android:layout_marginStart="8dp"
            android:maxLines="2" android:text="@string/allow_always" />
    </LinearLayout>
</LinearLayout>
