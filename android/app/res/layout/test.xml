<?xml version="1.0" encoding="utf-8"?>
<!-- The controls sit in the middle, between the banner and the keyboard. The daemon finds them by their ids. -->
<LinearLayout xmlns:android="http://schemas.android.com/apk/res/android"
    android:layout_width="match_parent" android:layout_height="match_parent" android:fitsSystemWindows="true"
    android:gravity="center" android:orientation="vertical">

    <TextView android:layout_width="match_parent" android:layout_height="wrap_content"
        android:paddingHorizontal="24dp" android:text="@string/test_about" />

    <EditText android:id="@+id/test_field" android:layout_width="match_parent" android:layout_height="wrap_content"
        android:layout_marginHorizontal="24dp" android:hint="@string/test_hint"
        android:imeOptions="flagNoFullscreen|flagNoPersonalizedLearning" android:importantForAutofill="no"
        android:inputType="text|textNoSuggestions" />

    <Button android:id="@+id/test_button" android:layout_width="wrap_content" android:layout_height="wrap_content"
        android:text="@string/test_button" android:textAllCaps="false" />

    <TextView android:id="@+id/test_count" android:layout_width="wrap_content" android:layout_height="wrap_content" />
</LinearLayout>
