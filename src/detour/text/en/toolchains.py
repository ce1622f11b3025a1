"""Go and Rust."""

from detour.text import Catalog

MESSAGES: Catalog = {
    "derived": "{file} is generated, vendored or ignored by git, so it was left alone. Fix what it "
    "is made from.",
    "no_package": "{file}:{line}: no package that this one can import is named `{name}` and has "
    "what is used of it. Check the spelling, or add the module with `go get`.",
    "no_import": "{file}:{line}: `{name}` is not used as a package, so no import is missing. "
    "Define it, or correct its spelling.",
    "no_offer": "{file}:{line}: rustc finds no `{name}` to import. Define it, make it visible, or "
    "correct its spelling.",
    "not_compiled": "{file} cannot be compiled to try a fix: {output}",
    "not_shown": "Cargo does not report these errors when Detour asks it. If the code has changed, "
    "run the command again; otherwise fix them by hand.",
    "other_build": "{file}:{line}: `{name}` is already declared for another build, under a `cfg` "
    "or a build constraint, where an import may clash with it. Declare it for this build too.",
    "may_be_local": "{file}:{line}: `{name}` may be a variable, a field or a method. Correct it, "
    "or add `{statement}` if you mean that.",
    "kept_effect": "Kept the import of `{name}` in {file}: loading it has an effect. Import it as "
    "`_` if you need that, or remove it yourself.",
    "kept_undefined": "Kept `{name}` in {file} while that file has undefined names: one of them "
    "may be meant for it.",
    "kept_export": "Kept `{name}` in {file}: another crate or test may reach it there. If none "
    "does, remove it yourself.",
    "kept_crate": "Kept `{name}` in {file}: the crate may be there to be linked. Import it as `_` "
    "if so, or remove it yourself.",
    "kept_cfg": "Kept `{name}` in {file}: tests, documentation or code under `cfg` may need it. "
    "Move it to the code that does, or remove it yourself.",
    "golangci_cache": (
        "These paths are in another checkout, because golangci-lint took its findings from its "
        "cache. Run `golangci-lint cache clean`, then the command again."
    ),
    "would_break": "Left {file} alone: with the linter's fix it would not compile ({output}).",
    "would_import": "Left {file} alone: the formatter would also change what it imports. Correct "
    "its imports first.",
    "errors_first": "The code does not compile, so what looks unused may not be. Fix the errors "
    "first.",
    "add_module": "add the module that the code imports, with `{command}`",
    "add_crate": "add the crate that the workspace names, with `{command}`",
    "run_it": "`{name}` is not among the vendored packages. Run `{command}`.",
    "local_module": "`{name}` is in this repository, under {file}. Run `{command}`.",
    "no_such_package": "`{name}` would be the project's own {folder}, which does not exist. "
    "Correct the import.",
    "would_move": "`{command}` would also change {moves}. Run it yourself if you accept that.",
    "switched_off": "{file} declares `{name}`, but not for this build. Switch on its feature or "
    "target, or put the code under the same `cfg`.",
    "guessed_crate": "The package does not depend on `{name}`. If that is a published crate, check "
    "its name and run `{command}`.",
    "mut": "declare {names} with `let mut`",
    "undeclared": "`{name}` is defined in {file}, which is not compiled, since no module declares "
    "it. Add `mod {module};` to {parent}.",
    "own_result": "This crate has a `Result` of its own in {file}, which takes one argument and is "
    "not imported here.",
    "no_member": "The crate `{name}` is in {folder}, which is not among the workspace's members "
    "in {file}.",
    "example": "An example in the documentation sees the crate from outside. Begin it with "
    "`{statement}`.",
    "use": "run {name} from {path}",
    "set_path": "To make this permanent, add {path} to PATH.",
    "absent": "{name} is not on PATH. Install {toolchain}: Detour installs no toolchain.",
    "or_later": "{name} or later",
    "no_tool": "{name} is not installed, and Detour installs no toolchain. Run `{command}`.",
}
