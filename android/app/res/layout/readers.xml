<?xml version="1.0" encoding="utf-8"?>
<!-- It is one button, so it keeps its size at any font size, and leaves the other panels their room. -->
<LinearLayout xmlns:android="http://schemas.android.com/apk/res/android" android:id="@+id/readers"
    style="@style/Line" android:layout_height="48dp" android:background="@drawable/panel"
    android:paddingHorizontal="12dp" android:screenReaderFocusable="true">

    <View android:layout_width="24dp" android:layout_height="24dp" android:layout_marginEnd="8dp"
        android:background="@drawable/eye" />

    <LinearLayout style="@style/Column" android:importantForAccessibility="noHideDescendants">
        <TextView android:id="@+id/readers_status" style="@style/Text.Label" android:textSize="12dp" />

        <!-- The weight makes the name the part that shrinks, so the count always shows. -->
        <LinearLayout style="@style/Line" android:layout_width="wrap_content">
            <TextView android:id="@+id/readers_name" style="@style/Text.Name" android:layout_width="wrap_content"
                android:layout_weight="1" android:fallbackLineSpacing="false" android:textSize="14dp" />
            <TextView android:id="@+id/readers_others" style="@style/Text.Soft" android:layout_width="wrap_content"
                android:layout_marginStart="4dp" android:textSize="14dp" />
        </LinearLayout>
    </LinearLayout>
</LinearLayout>
