<?xml version="1.0" encoding="utf-8"?>
<ripple xmlns:android="http://schemas.android.com/apk/res/android" android:color="@color/ripple">
    <item>
        <shape>
            <solid android:color="@color/accent" />
            <corners android:radius="16dp" />
        </shape>
    </item>
</ripple>
