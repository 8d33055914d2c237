<?xml version="1.0" encoding="utf-8"?>
<LinearLayout xmlns:android="http://schemas.android.com/apk/res/android" style="@style/Column.Sheet">

    <LinearLayout style="@style/Line">
        <TextView android:id="@+id/card_title" style="@style/Text.Title" />
        <TextView android:id="@+id/card_seconds" style="@style/Text.Clock" />
    </LinearLayout>

    <ScrollView android:id="@+id/card_details" style="@style/Details">
        <LinearLayout style="@style/Column">
            <LinearLayout style="@style/Column.Box">
                <TextView android:id="@+id/card_agent" style="@style/Text.Name" />
                <TextView android:id="@+id/card_note" style="@style/Text" />
            </LinearLayout>

            <TextView android:id="@+id/card_background" style="@style/Text.Soft.Hint" android:maxLines="4"
                android:text="@string/card_background" />

            <LinearLayout android:id="@+id/grants_box" style="@style/Column.Box"
                android:backgroundTint="@color/warning">
                <TextView style="@style/Text.Label" android:text="@string/grants"
                    android:textColor="@color/on_warning" />
                <LinearLayout android:id="@+id/grants" style="@style/Column" />
            </LinearLayout>

            <LinearLayout android:id="@+id/standing_box" style="@style/Column.Box"
                android:backgroundTint="@color/warning">
                <TextView style="@style/Text.Label" android:text="@string/standing"
                    android:textColor="@color/on_warning" />
                <LinearLayout android:id="@+id/standing" style="@style/Column" />
            </LinearLayout>
        </LinearLayout>
    </ScrollView>

    <TextView android:id="@+id/card_hint" style="@style/Text.Soft.Hint" />

    <LinearLayout style="@style/Line.Actions">
        <Button android:id="@+id/busy" style="@style/Action" android:layout_width="0dp" android:layout_weight="5"
            android:text="@string/busy" />
        <app.phoned.companion.overlay.HumanButton android:id="@+id/go" style="@style/Action.Primary"
            android:layout_width="0dp" android:layout_weight="3" android:layout_marginStart="8dp"
            android:text="@string/go" />
    </LinearLayout>

    <app.phoned.companion.overlay.HumanButton android:id="@+id/dont_ask" style="@style/Action"
        android:layout_height="48dp" android:text="@string/dont_ask" />
</LinearLayout>
