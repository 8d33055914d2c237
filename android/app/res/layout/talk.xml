<?xml version="1.0" encoding="utf-8"?>
<LinearLayout xmlns:android="http://schemas.android.com/apk/res/android" style="@style/Column"
    android:background="@drawable/panel" android:padding="7dp">

    <TextView android:id="@+id/talk_refused" style="@style/Text.Soft" android:paddingBottom="4dp"
        android:paddingHorizontal="8dp" android:text="@string/talk_refused" android:textColor="@color/danger"
        android:visibility="gone" />

    <LinearLayout style="@style/Line">
        <ImageButton android:id="@+id/close_talk" android:layout_width="48dp" android:layout_height="52dp"
            android:background="?android:selectableItemBackgroundBorderless"
            android:contentDescription="@string/close" android:src="@drawable/close" />
        <EditText android:id="@+id/draft" android:layout_width="0dp" android:layout_height="wrap_content"
            android:layout_weight="1" android:background="@drawable/box" android:hint="@string/draft"
            android:imeOptions="flagNoFullscreen|flagNoExtractUi" android:importantForAutofill="no"
            android:inputType="textMultiLine|textCapSentences" android:maxLength="2000" android:maxHeight="76dp"
            android:minHeight="52dp" android:paddingHorizontal="12dp" android:paddingVertical="6dp"
            android:textColor="@color/text" android:textColorHint="@color/text_soft" android:textSize="16sp" />
        <app.phoned.companion.overlay.HumanButton android:id="@+id/send" style="@style/Action.Primary"
            android:layout_width="68dp" android:layout_marginStart="6dp" android:layout_marginTop="0dp"
            android:text="@string/send" />
    </LinearLayout>
</LinearLayout>
