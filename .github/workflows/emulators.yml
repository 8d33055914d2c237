# Runs the suite for real devices on Android's emulator. docs/devices.md describes it.
name: Emulators

on:
  workflow_dispatch:
  pull_request:
  push:
    branches: [main]

permissions:
  contents: read

jobs:
  suite:
    name: API ${{ matrix.api }}
    runs-on: ubuntu-latest
    timeout-minutes: 45
    strategy:
      fail-fast: false
      matrix:
        include:
          - { api: "30", image: google_apis }
          - { api: "33", image: google_apis }
          - { api: "34", image: google_apis }
          # Android 17's images are named by their minor version too.
          - { api: "37.0", image: google_apis_ps16k }
    steps:
      - uses: actions/checkout@v4
        with:
          persist-credentials: false

      - name: Let the emulator use KVM
        run: sudo chmod a+rw /dev/kvm

      # The runner's own avdmanager gives an image with a minor version a device that does not boot.
      - name: Update the SDK's tools
        if: contains(matrix.api, '.')
        run: |
          tools=$ANDROID_HOME/cmdline-tools
          "$tools/latest/bin/sdkmanager" 'cmdline-tools;latest' < <(yes)
          if [ -d "$tools/latest-2" ]; then
            mv "$tools/latest" "$RUNNER_TEMP/old-tools"
            mv "$tools/latest-2" "$tools/latest"
          fi

      - name: Build, before the emulator takes the cores
        run: |
          rustup update stable
          cargo test --workspace --locked --test device --no-run
          cargo build --workspace --locked --bins --example demo

      - name: Run the suite
        uses: reactivecircus/android-emulator-runner@v2
        env:
          PHONED_DEVICE: emulator-5554
        with:
          api-level: ${{ matrix.api }}
          target: ${{ matrix.image }}
          arch: x86_64
          profile: pixel_6
          ram-size: 4096M
          # Timing is much of what is tested.
          disable-animations: false
          script: |
            adb shell settings put secure show_ime_with_hard_keyboard 1
            cargo test --workspace --locked --test device the_attached_device -- --nocapture

      - name: Show the report
        if: always() && hashFiles('target/device-report.md') != ''
        run: cat target/device-report.md >>"$GITHUB_STEP_SUMMARY"
