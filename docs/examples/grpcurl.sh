#!/usr/bin/env bash
# Flips Bluetooth with grpcurl and jq: takes the lease, watches the screen, taps, and branches on an error's reason.
#   PHONED_URL=127.0.0.1:8765 PHONED_TOKEN=$(cat ~/.config/phoned/state/token) ./grpcurl.sh
set -euo pipefail
address=${PHONED_URL:-127.0.0.1:8765}
: "${PHONED_TOKEN:?set it to a token that may drive}"

# grpcurl expands the variable itself, which keeps the token out of the process list.
# shellcheck disable=SC2016
grpc=(grpcurl -plaintext -format-error -expand-headers -H 'authorization: Bearer ${PHONED_TOKEN}' -H 'phoned-agent: grpcurl-example')
call() { "${grpc[@]}" -d "$2" "${address#http://}" "phoned.v1.$1" 2>&1; }
reason() { jq -r '.details[0].reason' <<<"$1" 2>/dev/null || true; }
fail() { echo "$1" >&2 && exit 1; }

# A wait that runs out keeps its place in the queue.
until reply=$(call LeaseService/AcquireLease '{"note": "Flip Bluetooth"}'); do
    [[ $(reason "$reply") == QUEUED ]] || fail "$reply"
done
lease=$(jq -r .lease.id <<<"$reply")
act() { call "$1" "$(jq -c --arg lease "$lease" '. + {lease: $lease}' <<<"$2")"; }
trap 'act LeaseService/ReleaseLease {} >/dev/null' EXIT

tap='{"target": {"selector": {"text": "Bluetooth"}}}'
reply=$(act InputService/PressKey '{"key": "KEY_HOME"}') || fail "$reply"

exec 3< <(exec "${grpc[@]}" "${address#http://}" phoned.v1.ScreenService/WatchScreen 2>/dev/null)
watcher=$!
trap 'kill "$watcher"; act LeaseService/ReleaseLease {} >/dev/null' EXIT
# grpcurl indents each message, so a brace alone on its line ends one.
next_event() { while IFS= read -r line <&3; do echo "$line" && [[ $line != '}' ]] || return 0; done && return 1; }
next_event >/dev/null

if ! reply=$(act InputService/Tap "$tap"); then
    [[ $(reason "$reply") == TARGET_NOT_FOUND ]] || fail "$reply"
    echo "TARGET_NOT_FOUND: opening Settings first"
    reply=$(act AppService/LaunchApp '{"app": "Settings"}') || fail "$reply"
    reply=$(act InputService/Tap "$tap") || fail "$reply"
fi
jq -r .result.summary <<<"$reply"

while event=$(next_event); do
    if jq -er '(.change.text // .snapshot.text // "") | select(contains("Bluetooth")) | "watched: " + .' <<<"$event"; then
        exit
    fi
done
fail "the watch ended"
