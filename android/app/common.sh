# shellcheck shell=bash
# What build.sh, lint.sh and test.sh share. Every run works in a folder of its own, so runs may overlap.

# The order of files decides resource ids, so it must not depend on the locale.
export LC_ALL=C.UTF-8

app=$(cd "$(dirname "${BASH_SOURCE[0]}")" && pwd)
cache=${XDG_CACHE_HOME:-$HOME/.cache}/phoned-android
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

fail() {
    echo "$1" >&2
    exit 1
}

# 77 is the usual status for "skipped": a caller can tell a missing tool from a failure.
missing() {
    echo "$1 is not installed" >&2
    exit 77
}

need() {
    local tool
    for tool; do
        command -v "$tool" >/dev/null || missing "$tool"
    done
}

# find_jdk OLDEST NEWEST: prints the home of a JDK whose major version lies in that range.
find_jdk() {
    local home major on_path
    on_path=$(readlink -f "$(command -v javac)" 2>/dev/null) || true
    for home in "${JAVA_HOME:-}" "${on_path%/bin/javac}" /usr/lib/jvm/*; do
        [[ -x $home/bin/javac && -f $home/release ]] || continue
        major=$(sed -n 's/^JAVA_VERSION="\([0-9]*\).*/\1/p' "$home/release")
        if ((major >= $1 && major <= $2)); then
            echo "$home"
            return
        fi
    done
    return 1
}

# fetch PROFILE: prints the folder that holds the jars of that profile of pom.xml, downloading them once.
fetch() {
    local folder archive
    folder=$cache/$(cksum <"$app/pom.xml" | cut -d' ' -f1)/$1
    mkdir -p "${folder%/*}"
    (
        flock 9
        [[ -d $folder ]] && exit
        rm -rf "$folder.part"
        mvn --batch-mode --quiet --file "$app/pom.xml" --activate-profiles "$1" -DoutputDirectory="$folder.part" \
            org.apache.maven.plugins:maven-dependency-plugin:3.6.1:copy-dependencies >&2 </dev/null || exit
        for archive in "$folder.part"/*.aar; do
            [[ ! -f $archive ]] || unzip -p "$archive" classes.jar >"${archive%.aar}.jar" || exit
        done
        mv "$folder.part" "$folder"
    ) 9>"$cache/lock" || fail "Maven could not fetch the $1 tools: see docs/companion.md"
    echo "$folder"
}

# compile_app JDK: leaves the manifest and resources in $work/resources.apk and the classes in $work/classes.
# Sets $tools to the folder of build tools and $framework to Android's classes.
compile_app() {
    local version sources
    version=$(<"$app/version")
    tools=$(fetch build)
    framework=$(echo "$tools"/android-all-*.jar)
    mkdir -p "$work/generated" "$work/classes" "$work/flat"
    aapt2 compile -o "$work/flat" "$app"/res/*/*.xml
    aapt2 link -o "$work/resources.apk" -I "$framework" --manifest "$app/AndroidManifest.xml" \
        --version-code "$version" --version-name "$version" --java "$work/generated" "$work"/flat/*
    # The shell reader has no package manager to ask for the version.
    echo "package app.phoned.companion.link; final class Version { static final int CODE = $version; }" \
        >"$work/generated/Version.java"
    mapfile -t sources < <(find "$app/src" "$work/generated" -name '*.java' | sort)
    compile "$1" --release 8 -Xlint:-options -cp "$framework" -d "$work/classes" "${sources[@]}"
}

# compile JDK ARGUMENTS...: "classfile" warnings are about annotations missing from the framework's own jar.
compile() {
    "$1/bin/javac" -J-XX:TieredStopAtLevel=1 -encoding UTF-8 -proc:none -Xlint:all,-classfile -Werror "${@:2}"
}
