#!/bin/sh
# Cargo's wrapper around rustc. Set here, the variable does not make it run build scripts again.
case ",$DETOUR_CRATES," in
*",${CARGO_CRATE_NAME:--},"*)
    RUSTC_BOOTSTRAP=$CARGO_CRATE_NAME "$@"
    exit 1 # or cargo would keep, as built, what stable rustc may refuse
    ;;
esac
exec ${DETOUR_WRAPPER:+"$DETOUR_WRAPPER"} "$@"
