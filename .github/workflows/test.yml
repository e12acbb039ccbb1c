name: test

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  small-jazzy:
    runs-on: ubuntu-24.04
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: "3.11"
      - run: .ci/run

  # Only a full ROS 2 can run the launch files, and has Nav2 to build the plugin against.
  full-jazzy:
    runs-on: ubuntu-24.04
    timeout-minutes: 45
    steps:
      - uses: actions/checkout@v4
      - uses: ros-tooling/setup-ros@v0.7
        with:
          required-ros-distributions: jazzy
      - run: sudo apt-get install -y ros-jazzy-navigation2
      - run: |
          # shellcheck source=/dev/null
          source /opt/ros/jazzy/setup.bash
          scripts/test ros

  arm:
    runs-on: ubuntu-24.04
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v4
      - run: scripts/test-arm
