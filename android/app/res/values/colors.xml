<?xml version="1.0" encoding="utf-8"?>
<resources>
    <color name="surface">#FFFFFF</color>
    <color name="outline">#B4BDC8</color>
    <color name="text">#171B20</color>
    <color name="text_soft">#4F5863</color>
    <color name="accent">#1F5FA8</color>
    <color name="on_accent">#FFFFFF</color>
    <color name="tonal">#E6EDF7</color>
    <color name="warning">#FFF0CF</color>
    <color name="on_warning">#6B4700</color>
    <color name="danger">#B3261E</color>
    <color name="ripple">#33808890</color>
</resources>
