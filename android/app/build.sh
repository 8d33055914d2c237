#!/usr/bin/env bash
# build.sh          builds companion.apk
# build.sh --check  fails if companion.apk, its signature aside, is not what the sources build
# shellcheck source-path=SCRIPTDIR
set -euo pipefail
source "$(dirname "$0")/common.sh"
source "$app/checks/apk.sh"

build() {
    local jdk
    # Another major version of javac would emit other bytecode, and --check would fail.
    jdk=$(find_jdk 17 17) || missing "JDK 17"
    export JAVA_HOME=$jdk PATH=$jdk/bin:$PATH
    need mvn aapt2 zipalign apksigner dexdump zip unzip flock
    compile_app "$jdk"
    check_api "$jdk" "$work/classes"

    # dx takes classes in the order given, and a folder's order depends on the file system.
    (cd "$work/classes" && find . -name '*.class' | sort | zip -q -X -@ "$work/classes.jar")
    java -cp "$(echo "$tools"/dalvik-dx-*.jar)" com.android.dx.command.Main \
        --dex --min-sdk-version=26 --output="$work/classes.dex" "$work/classes.jar"
    dexdump -c "$work/classes.dex" >/dev/null
    zip -q -X -j "$work/resources.apk" "$work/classes.dex"
    zipalign 4 "$work/resources.apk" "$work/companion.apk"

    # Nobody keeps the key, so nobody can sign an update that would inherit the app's access.
    keytool -genkeypair -keystore "$work/key.p12" -storepass throwaway -alias companion -keyalg RSA -keysize 2048 \
        -validity 36500 -dname CN=phoned 2>/dev/null
    apksigner sign --ks "$work/key.p12" --ks-pass pass:throwaway --v1-signing-enabled false "$work/companion.apk"
    check_size "$work/companion.apk"
}

case ${1:-} in
'')
    build
    cp "$work/companion.apk" "$app/companion.apk"
    ;;
--check)
    build
    apksigner verify "$app/companion.apk"
    check_same_entries "$app/companion.apk" "$work/companion.apk"
    ;;
*) fail "usage: build.sh [--check]" ;;
esac
