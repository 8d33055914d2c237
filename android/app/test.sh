#!/usr/bin/env bash
# test.sh [CLASS...]  runs the tests, or the named classes, on Android 11's and 17's framework classes
# test.sh host        serves a screen of real widgets through the real service, until stdin closes;
#                     each line of stdin is an act of the owner's
# test.sh pictures    draws the owner's controls into docs/images
# shellcheck source-path=SCRIPTDIR
set -euo pipefail
source "$(dirname "$0")/common.sh"

jdk=$(find_jdk 21 999) || missing "JDK 21 or later"
# Maven runs on the build's JDK where there is one: a JDK from elsewhere may not trust the system's certificates.
JAVA_HOME=$(find_jdk 17 17) || JAVA_HOME=$jdk
export JAVA_HOME
need mvn aapt2 unzip flock

levels=(30 37)
pictures=${PICTURES:-$work/pictures}
if [[ ${1:-} == host ]]; then
    levels=(37)
    classes=(Host)
elif [[ ${1:-} == pictures ]]; then
    levels=(37)
    classes=(overlay.PicturesTest)
elif (($#)); then
    classes=("$@")
else
    mapfile -t classes < <(cd "$app/test/app/phoned/companion" && find . -name '*Test.java' |
        sed 's|^\./||; s|\.java$||; s|/|.|g' | sort)
fi

mkdir -p "$work/frameworks" "$work/tests/com/android/tools"
for level in "${levels[@]}"; do
    jars=$(fetch "api$level")
    ln -s "$jars"/*.jar "$work/frameworks"
done
robolectric=$(fetch test)
compile_app "$jdk"
class_path="$work/tests:$work/classes:$robolectric/*:$framework"
mapfile -t sources < <(find "$app/test" -name '*.java')
compile "$jdk" --release 17 -cp "$class_path" -d "$work/tests" "${sources[@]}"

cp "$app/test/robolectric.properties" "$work/tests"
cat >"$work/tests/com/android/tools/test_config.properties" <<EOF
android_custom_package=app.phoned.companion
android_merged_manifest=$app/AndroidManifest.xml
android_resource_apk=$work/resources.apk
EOF

options=(-XX:TieredStopAtLevel=1 -XX:+UseSerialGC --enable-native-access=ALL-UNNAMED "-Djava.io.tmpdir=$work")
for package in java.lang java.io java.util java.net jdk.internal.access; do
    options+=("--add-opens=java.base/$package=ALL-UNNAMED")
done
"$jdk/bin/java" "${options[@]}" -cp "$class_path" \
    -Drobolectric.offline=true "-Drobolectric.dependency.dir=$work/frameworks" \
    -Drobolectric.graphicsMode=NATIVE -Drobolectric.useRealAni=true \
    "-Drobolectric.enabledSdks=$(IFS=,; echo "${levels[*]}")" "-Dpictures=$pictures" \
    org.junit.runner.JUnitCore "${classes[@]/#/app.phoned.companion.}"

if [[ ${1:-} == pictures ]]; then
    mkdir -p "$app/../../docs/images"
    cp "$pictures"/*.png "$app/../../docs/images"
fi
