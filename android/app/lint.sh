#!/usr/bin/env bash
# Runs PMD on all the Java, resolves what the shell's processes name on Android 14 to 17, then shows that every check
# can fail.
# shellcheck source-path=SCRIPTDIR
set -euo pipefail
source "$(dirname "$0")/common.sh"
source "$app/checks/apk.sh"

jdk=$(find_jdk 17 17) || missing "JDK 17"
export JAVA_HOME=$jdk
need mvn aapt2 zip unzip flock
linter=$(fetch lint)
robolectric=$(fetch test)
compile_app "$jdk"

# pmd JAVA_VERSION PATHS...
pmd() {
    local types
    types=$(printf '%s:' "$work/classes" "$tools"/*.jar "$robolectric"/*.jar)
    "$jdk/bin/java" -XX:TieredStopAtLevel=1 -cp "$linter/*" net.sourceforge.pmd.cli.PmdCli check --no-cache \
        --no-progress --rulesets "$app/checks/pmd.xml" --aux-classpath "${types%:}" --use-version "java-$1" "${@:2}"
}

# refuses COMMAND...: runs a check that must fail, and keeps what it said.
refuses() {
    if ("$@") >"$work/complaints" 2>&1; then
        fail "self-test: $1 passed what it should refuse"
    fi
}

saying() {
    grep -q "$1" "$work/complaints" || fail "self-test: expected '$1' in: $(<"$work/complaints")"
}

pmd 8 "$app/src"
pmd 17 "$app/test" "$app"/checks/*.java
check_hidden "$jdk" "$work/classes/app/phoned/companion/shell" "$app/src/app/phoned/companion/shell"

refuses pmd 8 "$app/checks/bad/Faults.java"
saying UnusedPrivateField

refuses compile "$jdk" -d "$work/bad" "$app/checks/bad/Warning.java"
saying rawtypes

compile "$jdk" --release 8 -cp "$framework:$work/classes" -d "$work/bad" "$app/checks/bad/Faults.java"
cp -r "$work/classes/app" "$work/bad"
refuses check_api "$jdk" "$work/bad"
saying 'Lambda: a lambda'
saying 'Hidden: not listed as public API: .*getSourceNodeId'
saying 'Reflective: reflection outside the shell reader'
saying 'Unguarded: needs a guard for API 33'
saying 'GuardedTooLow: needs a guard for API 34'
saying 'PastTheGuard: needs a guard for API 33'
saying 'Trespassing: only the shell may use'

compile "$jdk" --release 8 -cp "$framework" -d "$work/drifted" "$app/checks/bad/hidden/Drifted.java"
refuses check_hidden "$jdk" "$work/drifted" "$app/checks/bad/hidden"
saying 'API 37 has no android/app/IActivityTaskManager.cancelRecentsAnimation'
saying 'API 35 has no android/app/TaskInfo.topActivityInSizeCompat'
saying 'API 34 has no android/app/IActivityTaskManager.moveRootTaskToDisplayOnTopOrBottom(IIZ)'
saying 'API 36 has no android/app/UiAutomation.<init>(I)'
saying 'API 37 has no android/app/NoSuchClass'
saying 'API 37 has another value for android/app/ActivityManager.PROCESS_CAPABILITY_ALL'
saying 'Outgrown: API 36 wants android/view/IDisplayWindowListener.onDesktopModeEligibleChanged'
saying 'reflection that cannot be followed'

head -c $((MAX_APK_BYTES + 1)) /dev/zero >"$work/classes.dex"
refuses check_size "$work/classes.dex"
saying 'is over'

cp "$app/companion.apk" "$work/altered.apk"
zip -q -j "$work/altered.apk" "$work/classes.dex"
refuses check_same_entries "$app/companion.apk" "$work/altered.apk"
saying 'classes.dex differ'
