#!/data/data/com.termux/files/usr/bin/bash
# Puts phoned on this phone and keeps it running. It is safe to run again, and `--undo` takes it off.
set -euo pipefail

usage() {
    cat <<'END'
usage: phoned-bootstrap [--archive FILE|URL] [--wireless-only | --open-port] [--undo]

  --archive        Install this release archive. Its .sha256 must be beside it.
  --wireless-only  From now on, keep adb's unencrypted port 5555 closed. adb then ends whenever Wi-Fi does.
  --open-port      Open that port again, as is the default.
  --undo           Put the phone's settings back, and remove the programs. Your config and runs stay.

A model's key in the environment, such as OPENROUTER_API_KEY, is kept for phone-agent.
END
}

say() { printf '\n== %s\n' "$1"; }

fail() {
    printf 'error: %s\nhint: %s\n' "$1" "$2" >&2
    exit 1
}

[[ -n ${TERMUX_VERSION:-} && -d ${PREFIX:-} ]] || fail "this is not Termux" "on a computer, run phonectl setup"
[[ $TERMUX_VERSION != googleplay* ]] ||
    fail "Google Play's Termux has no add-ons, and cannot run these programs" "install Termux from F-Droid or GitHub"

script=$(realpath "$0")
here=${script%/*}
export PHONED_HOME=${PHONED_HOME:-${XDG_CONFIG_HOME:-$HOME/.config}/phoned} SVDIR=$PREFIX/var/service LOGDIR=$PREFIX/var/log
# The daemon is this phone's, whatever this shell usually talks to.
export PHONED_PHONE=local
state=$PHONED_HOME/state
# After a version line, a name and a value on each line: how things were before the first run.
before=$state/before-bootstrap
keep_closed=$state/wireless-only
boot_script=$HOME/.termux/boot/phoned
# There from a start at boot until Termux is opened, while Android denies it the camera and the microphone.
unopened=$state/termux-unopened
login_hooks=("$PREFIX/etc/profile.d/phoned.sh" "$PREFIX/etc/fish/conf.d/phoned.fish")
programs=(phoned phonectl phone-agent)
services=(phoned phone-agent)
companion=app.phoned.companion
accessibility='secure enabled_accessibility_services'
tcpip=127.0.0.1:5555
archive='' undo='' port_choice='' serial='' server=''

# ---- adb, through a server that no other app can reach and that ends with this script

private_adb() {
    HOME=$work ADB_SERVER_SOCKET=localfilesystem:$work/adb ADB_MDNS_AUTO_CONNECT=0 ADB_EMU=0 ADB_USB=0 "$PREFIX/bin/adb" "$@" </dev/null
}

answers() { private_adb -s "$serial" shell true >/dev/null 2>&1; }

reconnect() { reach "$serial" && within 3 answers; }

# adbd restarts when its port changes, and drops its links. Every command here is safe to repeat.
on_phone() {
    private_adb -s "$serial" shell "$@" && return
    answers || within 30 reconnect || fail "adb has lost the phone" "run this again"
    private_adb -s "$serial" shell "$@"
}

# within SECONDS COMMAND...
within() {
    local deadline=$((SECONDS + $1))
    until "${@:2}" >/dev/null 2>&1; do
        ((SECONDS < deadline)) || return 1
        sleep 0.3
    done
}

start_server() {
    [[ -z $server ]] || return 0
    # The key that is paired here is the one that the daemon then uses.
    [[ -s $state/adbkey ]] || private_adb keygen "$state/adbkey" >"$work/server.log" 2>&1 ||
        fail "adb does not run: $(<"$work/server.log")" "pkg upgrade"
    mkdir "$work/.android"
    cp "$state/adbkey" "$work/.android/adbkey"
    private_adb nodaemon server >"$work/server.log" 2>&1 &
    server=$!
    within 20 test -S "$work/adb" || fail "adb's server did not start: $(<"$work/server.log")" "pkg reinstall android-tools"
}

stop_server() {
    [[ -n $server ]] || return 0
    private_adb kill-server >/dev/null 2>&1 || true
    wait "$server" || true
    server=
}

adb_state() { private_adb devices | sed -n "s/^$1\t//p"; }

is_ready() { [[ $(adb_state "$1") == device ]]; }

# Succeeds once adbd at this address answers, whether or not it accepts the key yet.
reach() {
    private_adb disconnect "$1" >/dev/null 2>&1 || true
    private_adb connect "$1" >/dev/null 2>&1 || true
    [[ $(adb_state "$1") =~ ^(device|unauthorized|authorizing)$ ]]
}

# adb sometimes begins TLS before it has said so, and then fails.
reach_over_tls() { within "$2" reach "127.0.0.1:$1" && within 5 is_ready "127.0.0.1:$1"; }

use() {
    serial=$1
    within 1 is_ready "$serial" && return
    echo 'In "Allow USB debugging?" tick "Always allow", and tap Allow.'
    within 180 is_ready "$serial" || fail "the phone has not accepted adb's key" "run this again, and tap Allow"
}

# ask VARIABLE QUESTION PATTERN: the pattern's first group is the answer.
ask() {
    local typed
    while printf '%s: ' "$2" && read -r typed; do
        if [[ ${typed//[[:space:]]/} =~ $3 ]]; then
            printf -v "$1" %s "${BASH_REMATCH[1]}"
            return
        fi
        echo "That is not it; look again."
    done
    fail "nobody answered" "run this in Termux's own window"
}

connect_wirelessly() {
    local port pairing_port code after_colon='([1-9][0-9]{3,4})$'
    cat <<'END'
adb reaches the phone from inside through Wireless debugging, which needs Wi-Fi.
 1. Open Settings > System > Developer options. (If it is not there, tap About phone > Build number seven times.)
 2. Put Settings and Termux side by side: in Recents, tap Settings' icon, then Split screen. Android cancels a
    pairing code as soon as Settings leaves the screen, so switching between the two does not work.
 3. Turn on USB debugging and Wireless debugging, and tap the words "Wireless debugging".
END
    ask port 'The port under "IP address & Port"' "$after_colon"
    until [[ -n $(recall paired) ]] && reach_over_tls "$port" 20; do
        if [[ -n ${code:-} ]]; then
            ask port 'Paired, but that port does not answer. The port under "IP address & Port"' "$after_colon"
            continue
        fi
        echo ' 4. Tap "Pair device with pairing code".'
        ask pairing_port "The port in that dialog" "$after_colon"
        ask code "The six-digit code" '^([0-9]{6})$'
        if [[ $(private_adb pair "127.0.0.1:$pairing_port" "$code" 2>&1) != *"Successfully paired"* ]]; then
            echo "Pairing failed. Close the dialog; the next one has a new code and port."
            code=
        else
            remember paired yes
        fi
    done
    serial=127.0.0.1:$port
}

connect() {
    say "Connecting adb to this phone"
    start_server
    if reach $tcpip; then
        use $tcpip
        [[ ! -e $keep_closed ]] || echo "warning: port 5555 is open already, and stays so until the next reboot" >&2
        return
    fi
    connect_wirelessly
    [[ -z $undo && ! -e $keep_closed ]] || return 0
    remember tcpip off
    private_adb -s "$serial" tcpip 5555 >/dev/null
    within 30 reach $tcpip || fail "adb's port 5555 did not open" "turn on USB debugging too, or add --wireless-only"
    use $tcpip
    echo "changed: adb listens on port 5555 until the next reboot, so that it outlasts Wi-Fi"
}

# ---- the phone's settings

recall() { sed -n "s/^$1 //p" "$before"; }

remember() { [[ -n $(recall "$1") ]] || echo "$1 $2" >>"$before"; }

# change COMMAND NAMESPACE KEY VALUE WHY, where COMMAND is settings or device_config.
change() {
    local old
    # What cannot be read could not be put back.
    if ! old=$(on_phone "$1" get "$2" "$3"); then
        echo "warning: the phone does not let adb read $3, so it is not set, $5" >&2
        return
    fi
    remember "$3" "$old"
    on_phone "$1" put "$2" "$3" "$4" >/dev/null 2>&1 || true
    if [[ $(on_phone "$1" get "$2" "$3") == "$4" ]]; then
        echo "changed: $3 is $4, $5"
    else
        echo "warning: the phone's maker does not let adb set $3, $5" >&2
    fi
}

restore() {
    local old verb=(delete "$2" "$3")
    old=$(recall "$3")
    [[ -n $old && $old != "$(on_phone "$1" get "$2" "$3")" ]] || return 0
    [[ $old == null ]] || verb=(put "$2" "$3" "${old@Q}")
    if on_phone "$1" "${verb[@]}" >/dev/null; then
        echo "restored: $3"
    else
        echo "warning: $3 could not be put back to $old" >&2
    fi
}

# has COMMAND TEXT prints yes or no. A command that fails ends the script, so that no guess is remembered or acted on.
has() {
    local said
    said=$(on_phone "$1" 2>&1) || fail "cannot tell what is on the phone: $1: $said" "if it is starting, wait, and run this again"
    [[ $said == *"$2"* ]] && echo yes || echo no
}

# With no user named, pm looks into every profile, and on Android 13 and 14 fails at one that is closed to adb.
is_installed() { has "pm list packages --user current $1" "package:$1"; }

note_what_is_there() {
    local package answer
    answer=$(is_installed $companion)
    remember companion "$answer"
    answer=$(has "settings get $accessibility" "$companion/")
    remember companion-enabled "$answer"
    for package in $companion com.termux; do
        # Not dumpsys, which exits 0 when it fails.
        answer=$(has "cmd deviceidle whitelist" ",$package,")
        remember "doze-$package" "$answer"
    done
}

exempt_from_doze() {
    if [[ $(on_phone dumpsys deviceidle whitelist "+$1") == *Added:* ]]; then
        echo "changed: $1 is exempt from Doze, so that it answers with the screen off"
    else
        echo "warning: $1 could not be exempted from Doze, so it may not answer with the screen off" >&2
    fi
}

protect_termux() {
    say "Changing the phone's settings"
    local api why="so that Android does not kill Termux's programs"
    exempt_from_doze com.termux
    api=$(on_phone getprop ro.build.version.sdk)
    # Android 12 has only a limit on their number; from 12L the whole monitor can be switched off.
    ((api != 31)) || change device_config activity_manager max_phantom_processes 2147483647 "$why"
    ((api < 32)) || change settings global settings_enable_monitor_phantom_procs false "$why"
}

prepare_phone() {
    connect
    note_what_is_there
    protect_termux
}

remove_companion() {
    local is_there said
    is_there=$(is_installed $companion)
    [[ $is_there == yes ]] || return 0
    said=$(on_phone pm uninstall $companion 2>&1) ||
        fail "the companion is still installed: $said" "uninstall phoned under Settings > Apps, and run this again"
    echo "removed: the companion app"
}

restore_settings() {
    local package others
    restore device_config activity_manager max_phantom_processes
    restore settings global settings_enable_monitor_phantom_procs
    for package in $companion com.termux; do
        [[ $(recall "doze-$package") == no ]] || continue
        on_phone dumpsys deviceidle whitelist "-$package" >/dev/null
        echo "restored: Doze for $package"
    done
    if [[ $(recall companion) == no ]]; then
        remove_companion
    elif [[ $(recall companion-enabled) == no ]]; then
        others=$(on_phone "settings get $accessibility" | tr : '\n' | sed "/^$companion\//d; /^null$/d" | paste -sd:)
        on_phone "settings put $accessibility ${others@Q}" >/dev/null
        echo "restored: the companion's service is off"
    elif [[ $(recall companion) == yes ]]; then
        echo "left: the companion app, which was there before. On a computer, phonectl setup --undo removes it."
    fi
    on_phone "find /data/local/tmp -maxdepth 1 -type f -name 'phoned*' -exec rm -f {} +"
    if [[ $(recall tcpip) == off && $serial == "$tcpip" ]]; then
        private_adb -s "$serial" usb >/dev/null
        echo "restored: adb's port 5555 is closed"
    fi
}

# ---- the programs and their services

# Nobody is there to say what to do about a package's changed config file.
packages() { pkg "$1" -y -o Dpkg::Options::=--force-confdef -o Dpkg::Options::=--force-confold "${@:2}" </dev/null; }

install_packages() {
    say "Installing packages"
    packages install android-tools resolv-conf termux-api termux-services
    # A new package may not link against the libraries that came with the app.
    private_adb version >/dev/null 2>&1 || packages upgrade
}

unpack() {
    local name=${archive##*/} suffix
    for suffix in '' .sha256; do
        case $archive in
        https://*) curl -fsSL --proto =https -o "$work/$name$suffix" "$archive$suffix" ;;
        *) cp -- "$archive$suffix" "$work/$name$suffix" ;;
        esac || fail "cannot get $archive$suffix" "check the name; for shared storage, run termux-setup-storage first"
    done
    [[ $(sha256sum <"$work/$name" | cut -c1-64) == "$(cut -c1-64 "$work/$name.sha256")" ]] ||
        fail "$name does not match its checksum" "download it again"
    mkdir "$work/archive"
    tar -xzf "$work/$name" -C "$work/archive" --strip-components=1
    here=$work/archive script=$work/archive/bootstrap.sh
}

install_programs() {
    local from program
    [[ -z $archive ]] || unpack
    if [[ -f $here/SHA256SUMS ]]; then
        say "Installing the programs from the archive"
        (cd "$here" && sha256sum --quiet -c SHA256SUMS) || fail "the archive is damaged" "download it again"
        from=$here/bin
    elif [[ -f $here/../../Cargo.lock ]]; then
        # Or Android would kill the compiler.
        prepare_phone
        say "Building the programs from source, which takes a long time. Keep Termux in front"
        termux-wake-lock
        packages upgrade
        packages install rust
        for program in phoned client-cli agent; do
            cargo install --locked --root "$work/built" --path "$here/../../$program"
        done
        from=$work/built/bin
    elif [[ -x $PREFIX/bin/phoned ]]; then
        return
    else
        fail "there are no programs beside this script" "give --archive, or run it from a clone of the source"
    fi
    # A copy in the same folder, and then a rename, since a program that is running cannot be written to.
    for program in "${programs[@]}"; do
        install -m 700 "$from/$program" "$PREFIX/bin/$program.new"
    done
    if ! "$PREFIX/bin/phoned.new" --version; then
        rm "$PREFIX"/bin/{phoned,phonectl,phone-agent}.new
        fail "the archive's programs do not run on this phone" "run this script from a clone of the source"
    fi
    install -m 700 "$script" "$PREFIX/bin/phoned-bootstrap.new"
    for program in "${programs[@]}" phoned-bootstrap; do
        mv -f "$PREFIX/bin/$program.new" "$PREFIX/bin/$program"
    done
}

# write_script FILE LINE...
write_script() {
    mkdir -p "${1%/*}"
    printf '%s\n' "#!$PREFIX/bin/sh" "${@:2}" >"$1.new"
    chmod 700 "$1.new"
    mv -f "$1.new" "$1"
}

# write_service NAME LINE... It is made elsewhere, so that runit never finds half of one.
write_service() {
    local folder=$SVDIR/$1
    [[ -d $folder ]] || folder=$SVDIR/.$1
    write_script "$folder/run" "export PHONED_HOME=${PHONED_HOME@Q}" "exec 2>&1" "${@:2}"
    # shellcheck disable=SC2016
    write_script "$folder/finish" '# A mistake in a config file must not drain the battery.' '[ "$1" -le 0 ] || sleep 5'
    write_script "$folder/log/run" "mkdir -p ${LOGDIR@Q}/sv/$1" "exec svlogd -tt ${LOGDIR@Q}/sv/$1"
    rm -f "$folder/down"
    [[ $folder == "$SVDIR/$1" ]] || mv "$folder" "$SVDIR/$1"
}

stop_services() {
    local service
    for service in "${services[@]}"; do
        [[ ! -d $SVDIR/$service ]] || sv -w 10 force-stop "$service" >/dev/null || true
    done
    # One that a client started would keep the supervised one out.
    [[ ! -S $state/socket ]] || "$PREFIX/bin/phonectl" stop-daemon >/dev/null 2>&1 || true
    # What is left after a crash or a reboot leads nowhere.
    rm -f "$state/socket"
}

start_services() {
    say "Starting the services"
    local key service hook
    mkdir -p "$state/keys"
    for key in OPENROUTER_API_KEY OPENAI_API_KEY ANTHROPIC_API_KEY PHONE_AGENT_API_KEY; do
        [[ -z ${!key:-} ]] || printf '%s\n' "${!key}" >"$state/keys/$key"
        # runit would hand it to every service.
        unset "$key"
    done
    # Clients then wait for runit to start the daemon, and start none of their own.
    touch "$state/supervised"
    stop_services
    write_service phoned termux-wake-lock "exec phoned"
    write_service phone-agent "exec phone-agent serve"
    # Opening Termux starts the services too, and the owner may be quicker than Termux:Boot.
    write_script "$boot_script" "sv status ${SVDIR@Q}/phoned >/dev/null || touch ${unopened@Q}" \
        ". ${PREFIX@Q}/etc/profile.d/start-services.sh"
    for hook in "${login_hooks[@]}"; do
        write_script "$hook" "# Tells phoned that Termux has been opened." "test -n \"\$SSH_CONNECTION\" || rm -f ${unopened@Q}"
    done
    sh "$PREFIX/etc/profile.d/start-services.sh" </dev/null
    for service in "${services[@]}"; do
        within 30 sv up "$service" || fail "runit does not supervise $service" "restart Termux, and run this again"
    done
    within 30 test -S "$state/socket" || fail "phoned did not start" "read $LOGDIR/sv/phoned/current"
    [[ $(is_installed com.termux.boot) != no ]] ||
        echo "To start at boot, install Termux:Boot from where Termux came from, and open it once."
}

remove_services() {
    local service
    stop_services
    for service in "${services[@]}"; do
        [[ -d $SVDIR/$service ]] || continue
        # Out of runit's sight first, or it would start the supervisor again.
        mv "$SVDIR/$service" "$work/$service"
        sv exit "$work/$service" >/dev/null 2>&1 || true
    done
    rm -f "$boot_script" "${login_hooks[@]}" "$unopened" "$state/supervised"
    termux-wake-unlock
    echo "removed: the services, their wake lock and the start at boot"
}

while (($#)); do
    case $1 in
    --archive) archive=${2:?--archive needs a file or a URL} && shift ;;
    --wireless-only | --open-port) port_choice=$1 ;;
    --undo) undo=yes ;;
    -h | --help) usage && exit ;;
    *) usage >&2 && exit 2 ;;
    esac
    shift
done

umask 077
work=$(mktemp -d)
trap 'stop_server; rm -rf "$work"' EXIT
mkdir -p "$state"
[[ -s $before ]] || echo "version 1" >"$before"
[[ $(recall version) == 1 ]] || fail "$before is from a newer bootstrap" "use that one"
# Earlier versions left this blank where pm failed. A companion that was there already was also on.
if grep -q '^companion $' "$before"; then
    sed -i '/^companion $/d' "$before"
    remember companion "$(recall companion-enabled)"
fi

if [[ -n $undo ]]; then
    say "Undoing"
    # First what needs no adb, which may be out of reach.
    remove_services
    connect
    restore_settings
    rm -f "$PREFIX"/bin/{phoned,phonectl,phone-agent,phoned-bootstrap} "$before" "$keep_closed" "$state/adb-proof"
    echo "Left: Termux's packages, the pairing under Wireless debugging, and your config, keys and runs in $PHONED_HOME."
    exit
fi

[[ $port_choice != --wireless-only ]] || touch "$keep_closed"
[[ $port_choice != --open-port ]] || rm -f "$keep_closed"
install_packages
install_programs
if [[ -z $serial ]] || ! is_ready "$serial"; then
    prepare_phone
fi
start_services
say "Installing the companion app"
within 40 phonectl shell true || true
# Only the owner may bring back a companion that was removed or switched off, and they confirm that at a terminal.
# If the phone's maker blocks this, the check below says what to turn on.
if phonectl setup </dev/null || { [[ -t 2 ]] && phonectl --owner setup </dev/null; }; then
    echo "changed: the companion is installed, and on as an accessibility service"
    exempt_from_doze $companion
fi
stop_server
say "Checking. phoned-bootstrap --undo takes all of this back"
phonectl doctor
