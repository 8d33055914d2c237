# shellcheck shell=bash disable=SC2154
# The checks that build.sh runs, apart so that lint.sh can show that each can fail. Needs common.sh.

readonly MAX_APK_BYTES=200000

# run_check JDK NAME ARGUMENTS...
run_check() {
    [[ -d $work/checks ]] || compile "$1" -cp "$tools/*" -d "$work/checks" "$app"/checks/*.java
    "$1/bin/java" -XX:TieredStopAtLevel=1 -cp "$work/checks:$tools/*" "checks.$2" "${@:3}"
}

# check_api JDK CLASSES
check_api() {
    run_check "$1" ApiCheck "$app/checks/public-api.txt" "$2"
}

# check_hidden JDK CLASSES SOURCES: 34 is what the app is compiled against, and 37 is what the tests fetch anyway.
check_hidden() {
    local level jars frameworks=("34=$framework")
    for level in 35 36 37; do
        jars=$(fetch "api$level") || exit
        frameworks+=("$level=$(echo "$jars"/android-all-*.jar)")
    done
    run_check "$1" HiddenCheck "$2" "$3" "${frameworks[@]}"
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
