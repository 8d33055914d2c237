# shellcheck shell=bash disable=SC2154
# The checks that build.sh runs, apart so that lint.sh can show that each can fail. Needs common.sh.

readonly MAX_APK_BYTES=150000

# check_api JDK CLASSES
check_api() {
    "$1/bin/java" -XX:TieredStopAtLevel=1 -cp "$tools/*" "$app/checks/ApiCheck.java" "$app/checks/public-api.txt" "$2"
}

# check_size APK
check_size() {
    (($(wc -c <"$1") <= MAX_APK_BYTES)) || fail "the APK is over $MAX_APK_BYTES bytes"
}

# check_same_entries COMMITTED FRESH: the signature is a block outside the entries, so unpacking leaves it behind.
check_same_entries() {
    local unpacked
    unpacked=$(mktemp -d -p "$work")
    unzip -q "$1" -d "$unpacked/committed"
    unzip -q "$2" -d "$unpacked/fresh"
    diff -rq "$unpacked/committed" "$unpacked/fresh" >&2 || fail "companion.apk is stale: run android/app/build.sh"
}
