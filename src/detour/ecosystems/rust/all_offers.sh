#!/bin/sh
# Cargo's wrapper around rustc. Set here, the variable does not make it run build scripts again.
RUSTC_BOOTSTRAP=$DETOUR_CRATES exec "$@"
