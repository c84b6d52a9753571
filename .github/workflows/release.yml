# Settings, in the repository's variables and secrets: docs/release.md.
name: Release

on:
  push:
    tags: ["v[0-9]*"]

permissions:
  contents: read

concurrency:
  group: release
  cancel-in-progress: false

defaults:
  run:
    shell: bash

jobs:
  ci:
    uses: ./.github/workflows/ci.yml

  wheel:
    runs-on: ubuntu-latest
    timeout-minutes: 15
    outputs:
      version: ${{ steps.build.outputs.version }}
    steps:
      - uses: actions/checkout@v6
        with:
          persist-credentials: false
      - uses: actions/setup-python@v6
        with:
          python-version: "3.11"
      - id: build
        name: Build the wheel
        run: |
          python -m pip install hatchling
          python -m hatchling build --target wheel
          echo "version=$(python -m hatchling version)" >> "$GITHUB_OUTPUT"
      - uses: actions/upload-artifact@v6
        with:
          name: wheel
          path: dist/*.whl
          if-no-files-found: error

  hub:
    needs: [ci, wheel]
    runs-on: ubuntu-latest
    timeout-minutes: 120
    environment: hub
    permissions:
      actions: read # the named build's results
    steps:
      - uses: actions/setup-python@v6
        with:
          python-version: "3.11"
      - uses: actions/download-artifact@v7
        with:
          name: wheel
          path: dist
      - if: vars.RORED_BUILD != ''
        uses: actions/download-artifact@v7
        with:
          name: build
          path: build
          run-id: ${{ vars.RORED_BUILD }}
          github-token: ${{ github.token }}
      - name: Install the wheel
        env:
          EXTRAS: ${{ vars.RORED_BUILD != '' && 'release,train' || 'release' }}
        run: python -m pip install "$(echo dist/*.whl)[$EXTRAS]"
      - name: Publish
        env:
          HF_TOKEN: ${{ secrets.HF_TOKEN }}
          RORED_NAMESPACE: ${{ vars.RORED_NAMESPACE }}
          RORED_REPOS: ${{ vars.RORED_REPOS }}
        run: |
          shopt -s nullglob
          datasets=(build/dataset*/) models=(bundled build/models/*/)
          rored release "$GITHUB_REF_NAME" --space --metric "${datasets[@]/#/--dataset=}" "${models[@]/#/--model=}"

  pypi:
    needs: [ci, wheel]
    # A release of data alone has a version of its own, and no new package.
    if: vars.RORED_PYPI == 'true' && github.ref_name == format('v{0}', needs.wheel.outputs.version)
    runs-on: ubuntu-latest
    timeout-minutes: 15
    environment: pypi
    permissions:
      id-token: write # trusted publishing
    steps:
      - uses: actions/download-artifact@v7
        with:
          name: wheel
          path: dist
      - uses: pypa/gh-action-pypi-publish@release/v1
