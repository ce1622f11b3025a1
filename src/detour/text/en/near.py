from detour.text import Catalog

MESSAGES: Catalog = {
    "path": "The nearest that the project has: {paths}.",
    "branch": "No branch here is named `{name}`. The nearest: {names}.",
    "remote_branch": "The nearest branch that was last seen on {remote}: {names}.",
    "module": "{folder} has no module `{name}`. The nearest: {names}.",
    "no_module": "{folder} has no module `{name}`.",
    "signature": "{place} defines `{signature}`.",
    "member": "The nearest to `{name}` that `{owner}` ({place}) has: {names}.",
    "uncollected": "{file} is there, but has not been collected. Run `{command}`.",
    "error_page": "The last error is only from Django's 500 page. What led there: {cause}",
    "django_runner": "This project does not use pytest. Django runs its tests with `{command}`.",
    "hook": "This project leaves {name} to pre-commit, which has its own copy: `{command}`.",
    "url": "The nearest URL names: {names}.",
    "template": "The project has {file}, which Django knows as `{called}`, not as `{name}`.",
    "unsearched": (
        "The project has {file}, but Django did not find it there. See TEMPLATES and "
        "INSTALLED_APPS in the settings."
    ),
    "unlisted": "The project has the app {folder}, but INSTALLED_APPS ({place}) does not list it.",
    "go_name": "The nearest to `{name}` in this package: {names}.",
    "go_folder": "Go takes `{name}` for an import path. The folder is `./{name}`.",
    "go_left_out": (
        "`{name}` is in {file}, which Go leaves out when it is given other files by name. Give it "
        "the folder, `{folder}`."
    ),
    "go_test_only": "`{name}` is in {file}, which only the tests can use.",
    "go_export": "The nearest to `{name}` that package `{package}` has: {names}.",
    "go_own": 'To import the project\'s own `{name}`, write `"{path}"`.',
    "go_language": (
        "The limit is `go {version}` in {file}, not the installed Go. Write it another way, or "
        "raise that line to {wanted}, which drops users of older versions."
    ),
    "go_major": (
        "`{name}` is an older major version of the module in {file}, which `go get` would "
        "download. The code here is `{meant}`."
    ),
    "golangci": (
        "The settings are written for golangci-lint 1, and a later one ran. Use version 1, or "
        "convert them with `golangci-lint migrate --skip-validation`, which keeps a copy."
    ),
    "hidden": "`--tb=no` hides this: {cause}",
    "cut_off": "`tail` cuts this off: {cause}",
    "more_cut_off": "`detour output --failures` lists the rest.",
}
