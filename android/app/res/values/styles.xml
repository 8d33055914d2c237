<?xml version="1.0" encoding="utf-8"?>
<resources>
    <!-- Not the device's own theme, whose paddings and colours vary by vendor. -->
    <style name="Overlay" parent="android:Theme.Material.Light">
        <item name="android:colorAccent">@color/accent</item>
        <item name="android:colorControlNormal">@color/text_soft</item>
        <item name="android:forceDarkAllowed">false</item>
    </style>

    <style name="Column">
        <item name="android:layout_width">match_parent</item>
        <item name="android:layout_height">wrap_content</item>
        <item name="android:orientation">vertical</item>
    </style>

    <style name="Column.Sheet">
        <item name="android:background">@drawable/panel</item>
        <item name="android:padding">16dp</item>
    </style>

    <style name="Column.Box">
        <item name="android:layout_marginTop">8dp</item>
        <item name="android:background">@drawable/box</item>
        <item name="android:paddingHorizontal">12dp</item>
        <item name="android:paddingVertical">8dp</item>
    </style>

    <style name="Line">
        <item name="android:layout_width">match_parent</item>
        <item name="android:layout_height">wrap_content</item>
        <item name="android:baselineAligned">false</item>
        <item name="android:gravity">center_vertical</item>
    </style>

    <style name="Line.Actions">
        <item name="android:layout_marginTop">4dp</item>
        <item name="android:gravity">top</item>
    </style>

    <!-- The weight makes this the part that shrinks when the display is short. -->
    <style name="Details">
        <item name="android:layout_width">match_parent</item>
        <item name="android:layout_height">wrap_content</item>
        <item name="android:layout_weight">1</item>
        <item name="android:fadeScrollbars">false</item>
        <item name="android:fadingEdgeLength">24dp</item>
        <item name="android:requiresFadingEdge">vertical</item>
    </style>

    <style name="Picture">
        <item name="android:layout_width">match_parent</item>
        <item name="android:layout_height">match_parent</item>
        <item name="android:contentDescription">@string/picture</item>
    </style>

    <style name="Text">
        <item name="android:layout_width">match_parent</item>
        <item name="android:layout_height">wrap_content</item>
        <item name="android:ellipsize">end</item>
        <item name="android:textAlignment">viewStart</item>
        <item name="android:textColor">@color/text</item>
        <item name="android:textDirection">firstStrongLtr</item>
        <item name="android:textSize">15sp</item>
    </style>

    <style name="Text.Soft">
        <item name="android:maxLines">1</item>
        <item name="android:textColor">@color/text_soft</item>
        <item name="android:textSize">13sp</item>
    </style>

    <style name="Text.Soft.Hint">
        <item name="android:layout_marginTop">10dp</item>
        <item name="android:maxLines">2</item>
    </style>

    <style name="Text.Soft.NoPicture">
        <item name="android:layout_gravity">center</item>
        <item name="android:maxLines">3</item>
        <item name="android:padding">8dp</item>
        <item name="android:text">@string/no_picture</item>
        <item name="android:textAlignment">center</item>
    </style>

    <style name="Text.Label">
        <item name="android:fontFamily">sans-serif-medium</item>
        <item name="android:maxLines">1</item>
        <item name="android:textColor">@color/accent</item>
        <item name="android:textSize">12sp</item>
    </style>

    <style name="Text.Name">
        <item name="android:fontFamily">sans-serif-medium</item>
        <item name="android:maxLines">1</item>
        <item name="android:textSize">16sp</item>
    </style>

    <!-- The title and the clock are large already, so they leave a raised font size's room to the details. -->
    <style name="Text.Title">
        <item name="android:layout_width">0dp</item>
        <item name="android:layout_weight">1</item>
        <item name="android:fontFamily">sans-serif-medium</item>
        <item name="android:maxLines">2</item>
        <item name="android:textSize">19dp</item>
    </style>

    <style name="Text.Clock">
        <item name="android:layout_width">wrap_content</item>
        <item name="android:layout_marginStart">12dp</item>
        <item name="android:background">@drawable/box</item>
        <item name="android:fontFamily">sans-serif-medium</item>
        <item name="android:fontFeatureSettings">tnum</item>
        <item name="android:maxLines">1</item>
        <item name="android:minWidth">64dp</item>
        <item name="android:paddingHorizontal">10dp</item>
        <item name="android:paddingVertical">6dp</item>
        <item name="android:textAlignment">center</item>
        <item name="android:textColor">@color/accent</item>
        <item name="android:textSize">18dp</item>
    </style>

    <!-- A button keeps its size, and its label shrinks to fit. -->
    <style name="Action">
        <item name="android:layout_width">match_parent</item>
        <item name="android:layout_height">52dp</item>
        <item name="android:layout_marginTop">8dp</item>
        <item name="android:autoSizeMaxTextSize">16sp</item>
        <item name="android:autoSizeMinTextSize">8dp</item>
        <item name="android:autoSizeTextType">uniform</item>
        <item name="android:background">@drawable/button</item>
        <item name="android:fontFamily">sans-serif-medium</item>
        <item name="android:maxLines">1</item>
        <item name="android:minHeight">0dp</item>
        <item name="android:minWidth">0dp</item>
        <item name="android:paddingHorizontal">8dp</item>
        <item name="android:stateListAnimator">@null</item>
        <item name="android:textAllCaps">false</item>
        <item name="android:textColor">@color/text</item>
    </style>

    <style name="Action.Primary">
        <item name="android:background">@drawable/button_primary</item>
        <item name="android:textColor">@color/on_accent</item>
    </style>

    <style name="Action.Icon">
        <item name="android:layout_width">54dp</item>
        <item name="android:layout_marginStart">4dp</item>
        <item name="android:layout_marginTop">0dp</item>
        <item name="android:autoSizeMaxTextSize">12dp</item>
        <item name="android:paddingHorizontal">2dp</item>
        <item name="android:paddingTop">8dp</item>
        <item name="android:paddingBottom">4dp</item>
    </style>
</resources>
