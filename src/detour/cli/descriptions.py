"""What `detour COMMAND --help` says above the options. It is imported only then."""

DESCRIPTIONS = {
    "install": """\
Set Detour up so that failed commands are repaired as you, or an agent, type them.
It shows the change to your settings and asks before writing it.

  detour install shell              for the shell in $SHELL
  detour install claude --repair    repair inside Claude Code's commands
  detour install claude             only advise it after a failure""",
    "uninstall": """\
Take out exactly what `detour install` put in. It shows the change and asks first.

  detour uninstall shell""",
    "shell": """\
Print the shell functions that put Detour in front of your checks, installs and git commands.

  eval "$(detour shell bash)"    try them in this shell (or zsh)
  detour shell fish | source     the same in fish
  detour install shell           have them in every new shell""",
    "completion": """\
Print tab completions for Detour's commands. Load them from your shell's start-up file:

  eval "$(detour completion bash)"    or zsh
  detour completion fish | source""",
    "run": """\
Run a command. If it fails in a known way, apply the fix, check it and run the command again.
With no command, run a flow: a list of steps in detour.toml, which `detour init` writes.

  detour run -- pytest -q
  detour run --yes -- pytest                    also agree to install what is missing
  detour run --allow upstream-sync -- git push  rebase first if the push is refused

The exit code is that of the command's last run; 124 is a timeout, and 125 Detour's own error.""",
    "fix": """\
Apply the fix for a failure that has already happened, without running the command again.
A failure that was not repaired leaves a notice, which `detour status` lists.

  detour fix                  the newest notice
  detour fix --from ci.log    a failure in a log""",
    "explain": """\
Say what went wrong in a command's output, and what to do next. Nothing is run or changed.

  pytest 2>&1 | detour explain
  detour explain --command "git push" --exit-code 1 < push.log""",
    "status": """\
List this worktree's runs that are under way or were interrupted, and its notices.
A notice records a failure that was not repaired. It closes when the command passes.""",
    "log": """\
Show this worktree's recent runs, with their ids and the diff of each fix.

  detour log --patch > fixes.patch""",
    "output": """\
Print the output of the last command that Detour ran here, with secrets removed.
Use it to see what `| tail` cut off, without running the command again.

  detour output --failures
  detour output --search timeout""",
    "undo": """\
Take back the fixes of a run. A file that was edited since is left alone, and named.
Run it again to go further back. Your own command, such as a push, is not undone.""",
    "ui": """\
Serve a local web page with your repositories' runs, fixes and open failures, and print its
address. It needs the `ui` extra.""",
    "init": """\
Write a detour.toml whose steps are this project's checks. `detour run` then runs them in order.""",
    "resume": """\
Continue a run that failed or was interrupted. Finished steps are skipped, and a fix that was
half applied is rolled back first. Give --yes or --allow again if the run needs them.""",
    "catalog": """\
List the detours, which are the fixes that Detour knows, and say which need your consent.
It also helps you write one for a failure that keeps coming back:

  detour catalog --recurring
  detour catalog --draft FINGERPRINT >> detour.toml""",
    "trust": """\
Allow the custom fixes, commands and package names in this project's detour.toml.
They are skipped until then, since the file may have come with a clone. Read it first.""",
    "fleet": """\
Run the steps of ./detour.toml in many repositories, and print one table of the results.

  detour fleet run repos.txt -j 8""",
    "fleet run": """\
Run the steps of ./detour.toml in every repository of a list. A folder is repaired in place.
A URL is cloned, and its repair is saved as a patch. If stopped, the same command continues.

  detour fleet run repos.txt -j 8""",
    "fleet worker": """\
Work on the repositories that `detour fleet run --temporal ADDRESS` hands to a Temporal server.
It needs the `fleet` extra.""",
    "mcp": """\
Serve Detour's tools to a coding agent over stdio. It needs the `mcp` extra.
You seldom run this yourself: `detour install AGENT` has the agent start it.""",
    "patch": """\
Apply the edit on stdin exactly, or change nothing and say why. It reads unified diffs,
SEARCH/REPLACE blocks and `*** Begin Patch`, and forgives mistakes of formatting.

  detour patch app.py < edit""",
    "sync": """\
Fetch, and rebase this branch on its upstream. A fetch gets 15 seconds, and nothing is ever
force-pushed. It is meant for services and agents that keep their data in a git clone.

  detour sync
  detour sync --message "Add order" orders/    also commit and push these paths""",
    "doctor": """\
Check Detour's set-up for your shell and agents, its config files, and what a crash left behind.
It exits 1 if it finds a problem.""",
    "forensics": """\
Print a Markdown timeline of recent runs and anything unusual in them, to attach to a bug report.
It holds no diffs, and secrets are removed. It exits 1 if something was unusual.""",
}
