#!/usr/bin/env bash
# Runs PMD on all the Java, then shows that every check of the build can fail.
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
pmd 17 "$app/test" "$app/checks/ApiCheck.java"

refuses pmd 8 "$app/checks/bad/Faults.java"
saying UnusedPrivateField

refuses compile "$jdk" -d "$work/bad" "$app/checks/bad/Warning.java"
saying rawtypes

compile "$jdk" --release 8 -cp "$framework" -d "$work/bad" "$app/checks/bad/Faults.java"
refuses check_api "$jdk" "$work/bad"
saying 'Lambda: a lambda'
saying 'Hidden: not listed as public API: .*getSourceNodeId'
saying 'Reflective: reflection outside the shell reader'
saying 'Unguarded: needs a guard for API 33'
saying 'GuardedTooLow: needs a guard for API 34'
saying 'PastTheGuard: needs a guard for API 33'

head -c $((MAX_APK_BYTES + 1)) /dev/zero >"$work/classes.dex"
refuses check_size "$work/classes.dex"
saying 'is over'

cp "$app/companion.apk" "$work/altered.apk"
zip -q -j "$work/altered.apk" "$work/classes.dex"
refuses check_same_entries "$app/companion.apk" "$work/altered.apk"
saying 'classes.dex differ'
