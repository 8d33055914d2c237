<?xml version="1.0" encoding="utf-8"?>
<!-- The daemon finds the controls by their ids. All but the last fit between banner and keyboard, at 640 dp. -->
<FrameLayout xmlns:android="http://schemas.android.com/apk/res/android"
    android:layout_width="match_parent" android:layout_height="match_parent" android:fitsSystemWindows="true">

    <!-- The banner may cover this. -->
    <TextView android:layout_width="match_parent" android:layout_height="72dp" android:gravity="center_vertical"
        android:paddingHorizontal="24dp" android:text="@string/test_about" />

    <LinearLayout android:layout_width="match_parent" android:layout_height="160dp"
        android:layout_marginHorizontal="24dp" android:layout_marginTop="72dp" android:baselineAligned="false">

        <LinearLayout android:layout_width="0dp" android:layout_height="match_parent" android:layout_weight="1"
            android:importantForAutofill="noExcludeDescendants" android:orientation="vertical">

            <EditText android:id="@+id/test_field" android:layout_width="match_parent" android:layout_height="48dp"
                android:hint="@string/test_hint"
                android:imeOptions="actionDone|flagNoFullscreen|flagNoPersonalizedLearning"
                android:inputType="text|textNoSuggestions" />

            <EditText android:id="@+id/test_sensitive" android:layout_width="match_parent" android:layout_height="48dp"
                android:accessibilityDataSensitive="yes" android:hint="@string/test_sensitive"
                android:imeOptions="actionDone|flagNoFullscreen|flagNoPersonalizedLearning"
                android:inputType="text|textNoSuggestions" />

            <EditText android:id="@+id/test_notes" android:layout_width="match_parent" android:layout_height="64dp"
                android:hint="@string/test_notes" android:imeOptions="flagNoFullscreen|flagNoPersonalizedLearning"
                android:inputType="textMultiLine|textNoSuggestions" />
        </LinearLayout>

        <LinearLayout android:layout_width="104dp" android:layout_height="match_parent" android:gravity="center"
            android:orientation="vertical">

            <Button android:id="@+id/test_button" android:layout_width="wrap_content"
                android:layout_height="wrap_content" android:text="@string/test_button" android:textAllCaps="false" />

            <TextView android:id="@+id/test_count" android:layout_width="wrap_content"
                android:layout_height="wrap_content" />
        </LinearLayout>
    </LinearLayout>

    <Button android:id="@+id/test_bottom" android:layout_width="wrap_content" android:layout_height="wrap_content"
        android:layout_gravity="bottom|center_horizontal" android:text="@string/test_bottom"
        android:textAllCaps="false" />
</FrameLayout>
