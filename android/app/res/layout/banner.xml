<?xml version="1.0" encoding="utf-8"?>
<LinearLayout xmlns:android="http://schemas.android.com/apk/res/android" style="@style/Column"
    android:background="@drawable/panel" android:padding="7dp">

    <LinearLayout style="@style/Line">
        <LinearLayout style="@style/Column" android:layout_width="0dp" android:layout_weight="1"
            android:paddingStart="8dp">
            <TextView android:id="@+id/banner_status" style="@style/Text.Label" android:textColor="@color/status" />
            <TextView android:id="@+id/banner_agent" style="@style/Text.Name" />
        </LinearLayout>

        <Button android:id="@+id/pause" style="@style/Action.Icon" android:layout_width="60dp"
            android:background="@drawable/button_primary" android:drawableTint="@color/on_accent"
            android:drawableTop="@drawable/pause" android:text="@string/pause" android:textColor="@color/on_accent" />
        <app.phoned.companion.overlay.HumanButton android:id="@+id/resume" style="@style/Action.Icon"
            android:layout_width="60dp" android:background="@drawable/button_primary"
            android:backgroundTint="@color/on_warning" android:drawableTint="@color/surface"
            android:drawableTop="@drawable/resume" android:text="@string/resume" android:textColor="@color/surface" />
        <app.phoned.companion.overlay.HumanButton android:id="@+id/talk" style="@style/Action.Icon"
            android:drawableTop="@drawable/talk" android:text="@string/talk" />
        <Button android:id="@+id/stop" style="@style/Action.Icon" android:drawableTint="@color/danger"
            android:drawableTop="@drawable/stop" android:text="@string/stop" android:textColor="@color/danger" />
    </LinearLayout>

    <ScrollView android:id="@+id/banner_details" style="@style/Details">
        <LinearLayout style="@style/Column">
            <TextView android:id="@+id/banner_note" style="@style/Text.Soft" android:layout_marginTop="2dp"
                android:paddingHorizontal="8dp" />

            <LinearLayout android:id="@+id/doing_line" style="@style/Line" android:paddingBottom="2dp"
                android:paddingHorizontal="8dp">
                <TextView android:id="@+id/doing_label" style="@style/Text.Label" android:layout_width="wrap_content"
                    android:layout_marginEnd="6dp" android:textSize="13sp" />
                <!-- Without fallback spacing its height is the same in any script, so the banner's is too. -->
                <TextView android:id="@+id/doing" style="@style/Text.Soft" android:fallbackLineSpacing="false"
                    android:textColor="@color/text" />
            </LinearLayout>

            <LinearLayout android:id="@+id/needs_box" style="@style/Column.Box" android:layout_marginTop="4dp"
                android:backgroundTint="@color/warning">
                <TextView style="@style/Text.Label" android:text="@string/needs"
                    android:textColor="@color/on_warning" />
                <TextView android:id="@+id/needs" style="@style/Text" android:maxLines="3" />
            </LinearLayout>

            <LinearLayout android:id="@+id/message_box" style="@style/Column.Box" android:layout_marginTop="4dp">
                <TextView style="@style/Text.Label" android:text="@string/message" />
                <TextView android:id="@+id/message" style="@style/Text" android:maxLines="6" />
            </LinearLayout>
        </LinearLayout>
    </ScrollView>
</LinearLayout>
