name: Build

on:
  workflow_dispatch:
  push:
    tags: ["v*"]

permissions:
  contents: read

env:
  # What the window needs on Linux, and what check_install.py needs to see it.
  LINUX_PACKAGES: >-
    fonts-dejavu-core libdbus-1-3 libegl1 libfontconfig1 libgl1 libglib2.0-0 libwayland-cursor0 libx11-xcb1
    libxcb-cursor0 libxcb-icccm4 libxcb-image0 libxcb-keysyms1 libxcb-randr0 libxcb-render-util0 libxcb-shape0
    libxcb-util1 libxcb-xkb1 libxkbcommon-x11-0 xdotool xvfb

jobs:
  packages:
    runs-on: ubuntu-24.04
    timeout-minutes: 30
    strategy:
      fail-fast: false
      matrix:
        python: ["3.11", "3.12", "3.13"]
    steps:
      - uses: actions/checkout@v4
        with:
          fetch-depth: 0
      - uses: actions/setup-python@v5
        with:
          python-version: ${{ matrix.python }}
      - run: sudo apt-get update && xargs sudo apt-get install --yes <<<"$LINUX_PACKAGES"
      - run: xvfb-run --auto-servernum python packaging/check_install.py

  program:
    runs-on: ${{ matrix.system }}
    timeout-minutes: 60
    strategy:
      fail-fast: false
      matrix:
        # A Linux build runs on systems as new as the builder's, so the oldest that is not being retired is used.
        system: [ubuntu-24.04, windows-2025, macos-15]
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: "3.11"
      - if: runner.os == 'Linux'
        run: sudo apt-get update && xargs sudo apt-get install --yes <<<"$LINUX_PACKAGES"
      - if: runner.os == 'Windows'
        run: choco install nsis --yes --no-progress
      - run: python packaging/build.py

      - name: Install and check, on Linux
        if: runner.os == 'Linux'
        run: |
          tar -xzf dist/Sigverify-*.tar.gz -C "$RUNNER_TEMP"
          "$RUNNER_TEMP/Sigverify/install.sh"
          xvfb-run --auto-servernum python packaging/check_install.py --program ~/.local/opt/sigverify/sigverify
          ~/.local/opt/sigverify/uninstall.sh
      - name: Install and check, on Windows
        if: runner.os == 'Windows'
        shell: pwsh
        run: |
          $setup = Start-Process (Get-Item dist/Sigverify-*.exe).FullName '/S' -Wait -PassThru
          if ($setup.ExitCode) { exit $setup.ExitCode }
          python packaging/check_install.py --program "$env:LOCALAPPDATA/Programs/Sigverify/sigverify.exe"
      - name: Install and check, on macOS
        if: runner.os == 'macOS'
        run: |
          hdiutil attach dist/Sigverify-*.dmg -mountpoint "$RUNNER_TEMP/image"
          python packaging/check_install.py --program "$RUNNER_TEMP/image/Sigverify.app/Contents/MacOS/sigverify"

      - uses: actions/upload-artifact@v4
        with:
          name: Sigverify-${{ runner.os }}
          path: dist/Sigverify-*
          if-no-files-found: error
