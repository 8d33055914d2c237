<?xml version="1.0" encoding="utf-8"?>
<!-- These are the events of an idle service; ServiceScreens asks for more while a daemon is connected. -->
<accessibility-service xmlns:android="http://schemas.android.com/apk/res/android"
    android:accessibilityEventTypes="typeWindowStateChanged"
    android:accessibilityFeedbackType="feedbackGeneric"
    android:accessibilityFlags="flagRetrieveInteractiveWindows|flagReportViewIds|flagIncludeNotImportantViews|flagInputMethodEditor"
    android:canPerformGestures="true"
    android:canRetrieveWindowContent="true"
    android:canTakeScreenshot="true"
    android:description="@string/about"
    android:notificationTimeout="0"
    android:settingsActivity="app.phoned.companion.StatusActivity" />
