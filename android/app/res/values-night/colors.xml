<?xml version="1.0" encoding="utf-8"?>
<resources>
    <color name="surface">#202429</color>
    <color name="outline">#565E69</color>
    <color name="text">#EDF0F4</color>
    <color name="text_soft">#B5BDC8</color>
    <color name="accent">#A5C8FF</color>
    <color name="on_accent">#06305F</color>
    <color name="tonal">#333C48</color>
    <color name="warning">#453612</color>
    <color name="on_warning">#FFD98A</color>
    <color name="danger">#FFB4AB</color>
    <color name="ripple">#44B5BDC8</color>
</resources>
