"""The real coding agents, each with an empty environment, a dummy key and only loopback."""

import json
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path
from unittest import mock

from detour.agents.clients import codex
from detour.agents.entries import own_hooks
from detour.agents.settings import Settings
from support import REPOSITORY, lacks, needs, scripted_model

# Never looked for on PATH, where the developer's own copy is.
TOOLS = Path(os.environ.get("AGENT_CLIENTS", REPOSITORY / ".tools/agents"))
URL = f"http://127.0.0.1:{scripted_model.PORT}"
ALLOWED = ("pytest", "tail", "grep", "cat", "python", "git add", "git commit", "git status")
DENIED = "ruff check"


def strings(value):
    if isinstance(value, dict | list):
        for item in value.values() if isinstance(value, dict) else value:
            yield from strings(item)
    elif isinstance(value, str):
        yield value


class Client:
    """Its settings allow the commands of ALLOWED, deny DENIED, and would ask about any other."""

    def __init__(self, home, project, sandboxed=False):
        programs = TOOLS / "node_modules/.bin"
        if not (programs / self.name).exists():
            lacks(f"the client `{self.name}`")
        if sandboxed:
            needs("bwrap"), needs("socat")
        self.home, self.project, self.sandboxed = home, project, sandboxed
        folders = [Path(sys.executable).parent, programs, TOOLS / "runtime/bin"]
        self.env = {
            "HOME": str(home.root),
            "PATH": os.pathsep.join(
                [*map(str, folders), os.path.dirname(needs("git")), "/usr/bin", "/bin"]
            ),
            "SHELL": shutil.which("bash"),
            "LANG": "C.UTF-8",
            **self.variables,
        }
        for name, content in self.settings().items():
            home.write({name: content if isinstance(content, str) else json.dumps(content)})

    def detour(self, *arguments):
        argv = ["detour", *arguments]
        return subprocess.run(
            argv, cwd=self.project.root, env=self.env, capture_output=True, text=True
        )

    def install(self, *flags):
        done = self.detour("install", self.name, "--yes", *flags)
        assert done.returncode == 0, done.stderr
        self.approve()
        return done.stdout

    def approve(self):
        """What a user would answer in its dialogs. Most have none."""

    def converse(self, *calls):
        """What the model is newly told after each call. A string is a shell command."""
        job = {
            "argv": [
                self.env["SHELL"],
                "-ic",
                f'{self.name} "$@"',
                "-",
                *self.arguments(),
            ],  # as at a terminal
            "cwd": str(self.project.root),
            "env": self.env,
            "calls": [self.shell(call) if isinstance(call, str) else call for call in calls],
            "seconds": 400,
        }
        # The namespace of processes ends whatever the client leaves running.
        unshare = [needs("unshare"), "--net", "--pid", "--fork", "--mount-proc", "--kill-child"]
        unshare += ["--map-root-user"] * (os.geteuid() != 0)
        argv = [*unshare, sys.executable, "-I", scripted_model.__file__]
        done = subprocess.run(argv, input=json.dumps(job), env={}, capture_output=True, text=True)
        assert done.returncode == 0, done.stderr
        result = json.loads(done.stdout)
        self.printed, self.requests = result["printed"], result["heard"]
        assert self.requests, self.printed
        # Codex announces an MCP server's tools whenever that server has finished starting.
        told = map(self._since_the_call, self.requests[1:])
        return [re.sub(r"(?m)^- mcp__detour: .*", "", each) for each in told]

    def _since_the_call(self, request):
        turns = request.get("messages") or request.get("contents") or request["input"]
        is_call = [
            turn.get("role") in ("assistant", "model") or turn.get("type") == "custom_tool_call"
            for turn in turns
        ]
        return "\n".join(strings(turns[len(turns) - is_call[::-1].index(True) :]))


class Claude(Client):
    name = "claude"
    variables = {
        "ANTHROPIC_BASE_URL": URL,
        "ANTHROPIC_API_KEY": "dummy",
        "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1",
        "DISABLE_TELEMETRY": "1",
        "DISABLE_AUTOUPDATER": "1",
    }

    def settings(self):
        allow = [*(f"Bash({each}:*)" for each in ALLOWED), "Read", "Edit", "mcp__detour"]
        permissions = {"allow": allow, "deny": [f"Bash({DENIED}:*)"]}
        sandbox = {"enabled": self.sandboxed, "failIfUnavailable": True}
        return {".claude/settings.json": {"permissions": permissions, "sandbox": sandbox}}

    def arguments(self):
        return ["-p", "Go.", "--permission-mode", "default"]

    def shell(self, command):
        return "Bash", {"command": command}

    def read(self, name):
        return "Read", {"file_path": str(self.project / name)}

    def edit(self, name, old):
        return "Edit", {"file_path": str(self.project / name), "old_string": old, "new_string": "x"}

    def tool(self, name, **arguments):
        return f"mcp__detour__{name}", arguments


class Codex(Client):
    name = "codex"
    variables = {"DUMMY_KEY": "dummy"}

    def settings(self):
        config = f"""
            model_provider = "scripted"
            check_for_update_on_startup = false
            analytics.enabled = false

            [model_providers.scripted]
            name = "scripted"
            base_url = "{URL}/v1"
            env_key = "DUMMY_KEY"
            wire_api = "responses"
        """
        rule = f'prefix_rule(pattern={json.dumps(DENIED.split())}, decision="forbidden")\n'
        return {
            ".codex/config.toml": config,
            ".codex/rules/default.rules": rule,
            ".profile": f"PATH='{self.env['PATH']}'\n",
        }

    def approve(self):
        server = "[mcp_servers.detour]\n"
        ready = f'{server}required = true\ndefault_tools_approval_mode = "approve"\n'
        self.home.write(
            {
                ".codex/config.toml": self.home.read(".codex/config.toml")
                .replace(server, ready)
                .encode()
            }
        )
        hooks = Settings(str(self.home / ".codex/hooks.json"), codex.AGENT)
        with open(self.home / ".codex/config.toml", "a") as config:
            for key, digest in (codex.trust_entry(hooks, *each) for each in own_hooks(hooks)):
                config.write(f'\n[hooks.state."{key}"]\ntrusted_hash = "{digest}"\n')

    def arguments(self):
        mode = "workspace-write" if self.sandboxed else "danger-full-access"
        return ["exec", "-s", mode, "Go."]

    def shell(self, command, **more):
        return "exec_command", {
            "cmd": command,
            "shell": self.env["SHELL"],
            "yield_time_ms": 30_000,
            **more,
        }

    def edit(self, name, old):
        return (
            "apply_patch",
            f"*** Begin Patch\n*** Update File: {name}\n@@\n-{old}\n+x\n*** End Patch",
        )

    def tool(self, name, **arguments):
        return f"mcp__detour__{name}", arguments


class Gemini(Client):
    name = "gemini"
    variables = {
        "GOOGLE_GEMINI_BASE_URL": URL,
        "GEMINI_API_KEY": "dummy",
        "GEMINI_CLI_NO_RELAUNCH": "true",
    }

    def settings(self):
        settings = {
            "security": {"auth": {"selectedType": "gemini-api-key"}},
            "privacy": {"usageStatisticsEnabled": False},
            "general": {"enableAutoUpdate": False},
        }
        shell = 'toolName = "run_shell_command"\ncommandPrefix'
        rules = (
            (f"{shell} = {json.dumps(ALLOWED)}\nallowRedirection = true", "allow"),
            (f'{shell} = "{DENIED}"', "deny"),
            ('toolName = "replace"', "allow"),
            ('toolName = "*"\nmcpName = "detour"', "allow"),
        )
        policy = "".join(f'[[rule]]\n{r}\ndecision = "{d}"\npriority = 100\n' for r, d in rules)
        return {
            ".gemini/settings.json": settings,
            ".gemini/trustedFolders.json": {str(self.project.root): "TRUST_FOLDER"},
            ".gemini/policies/rules.toml": policy,
        }

    def arguments(self):
        return ["-m", "gemini-2.5-pro", "-p", "Go."]

    def shell(self, command):
        return "run_shell_command", {"command": command}

    def read(self, name):
        return "read_file", {"file_path": str(self.project / name)}

    def edit(self, name, old):
        change = {"old_string": old, "new_string": "x", "instruction": "Change it."}
        return "replace", {"file_path": str(self.project / name), **change}

    def tool(self, name, **arguments):
        return f"mcp_detour_{name}", arguments


class Qwen(Gemini):
    name = "qwen"
    variables = {
        "ANTHROPIC_BASE_URL": URL,
        "ANTHROPIC_API_KEY": "dummy",
        "ANTHROPIC_MODEL": "scripted",
    }

    def settings(self):
        allow = [
            *(f"run_shell_command({each} *)" for each in ALLOWED),
            "Read",
            "Edit",
            "write_file",
            "mcp__detour",
        ]
        settings = {
            "security": {"auth": {"selectedType": "anthropic"}},
            "privacy": {"usageStatisticsEnabled": False},
            "general": {"enableAutoUpdate": False},
            "tools": {"shell": {"enableInteractiveShell": False}},  # its terminal can lose output
            "memory": {"enableManagedAutoMemory": False},
            "permissions": {"allow": allow, "deny": [f"Bash({DENIED} *)"]},
        }
        if self.sandboxed:
            sandbox = {"filesystem": "workspace-write", "network": "closed"}
            settings["tools"]["executionSandbox"] = sandbox
        return {".qwen/settings.json": settings}

    def arguments(self):
        return ["--approval-mode", "default", "Go."]

    def edit(self, name, old):
        return "edit", {"file_path": str(self.project / name), "old_string": old, "new_string": "x"}

    def tool(self, name, **arguments):
        return f"mcp__detour__{name}", arguments


class Opencode(Client):
    name = "opencode"
    variables = {
        "OPENCODE_DISABLE_AUTOUPDATE": "1",
        "OPENCODE_DISABLE_MODELS_FETCH": "1",
        "OPENCODE_DISABLE_DEFAULT_PLUGINS": "1",
        "npm_config_offline": "true",
    }

    def settings(self):
        provider = {
            "options": {"baseURL": f"{URL}/v1", "apiKey": "dummy"},
            "models": {"scripted": {}},
        }
        bash = {"*": "ask", **{f"{each} *": "allow" for each in ALLOWED}, f"{DENIED} *": "deny"}
        config = {
            "$schema": "https://opencode.ai/config.json",
            "model": "anthropic/scripted",
            "provider": {"anthropic": provider},
            "permission": {"bash": bash},
        }
        return {".config/opencode/opencode.json": config}

    def converse(self, *calls):
        """It drops whatever output it has not yet read when the shell ends, so the shell stays."""
        shell = self.env["SHELL"]
        slow = f"slow/{os.path.basename(shell)}"
        self.home.write({slow: f'#!/bin/sh\n"{shell}" "$@"\nstatus=$?\nsleep 2\nexit $status\n'})
        (self.home / slow).chmod(0o755)
        with mock.patch.dict(self.env, SHELL=str(self.home / slow)):
            return super().converse(*calls)

    def arguments(self):
        return ["run", "Go."]

    def shell(self, command):
        return "bash", {"command": command, "description": "A command"}

    def read(self, name):
        return "read", {"filePath": str(self.project / name)}

    def edit(self, name, old):
        return "edit", {"filePath": str(self.project / name), "oldString": old, "newString": "x"}

    def tool(self, name, **arguments):
        return f"detour_{name}", arguments


class Copilot(Client):
    name = "copilot"
    variables = {
        "COPILOT_OFFLINE": "true",
        "COPILOT_AUTO_UPDATE": "false",
        "COPILOT_PROVIDER_TYPE": "anthropic",
        "COPILOT_PROVIDER_BASE_URL": URL,
        "COPILOT_PROVIDER_API_KEY": "dummy",
        "COPILOT_MODEL": "claude-sonnet-4.5",
    }

    def settings(self):
        return {}

    def arguments(self):
        allowed = [*(f"shell({each}:*)" for each in ALLOWED), "write", "detour"]
        rules = [*(f"--allow-tool={each}" for each in allowed), "--deny-tool=shell(ruff:*)"]
        return ["-p", "Go.", "--trust-folder", *rules]

    def shell(self, command):
        return "bash", {"command": command, "description": "A command", "initial_wait": 120}

    def read(self, name):
        return "view", {"path": str(self.project / name)}

    def edit(self, name, old):
        return "edit", {"path": str(self.project / name), "old_str": old, "new_str": "x"}

    def tool(self, name, **arguments):
        return f"detour-{name}", arguments


CLIENTS = {each.name: each for each in (Claude, Codex, Gemini, Qwen, Opencode, Copilot)}
