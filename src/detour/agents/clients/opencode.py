import os

from detour.agents.agent import TOOL_SECONDS, Agent, folder_in
from detour.agents.events import Edit, Event, Ran, field

_BEFORE = """\
// Detour's plug-in. `detour install opencode` writes it, and `uninstall` removes it.
import { execFile } from "node:child_process"

const settings = """
# It has plug-ins in place of hooks, so this one starts the hook as the other agents do.
_AFTER = """
function ask(event) {
  const { command, timeout } = settings.hooks[event.hook_event_name][0].hooks[0]
  return new Promise((resolve) => {
    const hook = execFile("/bin/sh", ["-c", command], { timeout }, (_, reply) => resolve(reply))
    hook.stdin.on("error", () => {}).end(JSON.stringify(event))
  })
    .then((reply) => `\\n\\n${JSON.parse(reply).hookSpecificOutput.additionalContext}`)
    .catch(() => "")
}

export const Detour = async ({ directory }) => {
  const greetings = new Map()
  const advice = new Map()
  const tell = (hook_event_name, session_id, more) =>
    ask({ hook_event_name, session_id, cwd: directory, ...more })
  return {
    "shell.env": async (_, shell) => void Object.assign(shell.env, settings.env),
    "chat.message": async ({ sessionID }) => {
      if (!greetings.has(sessionID)) greetings.set(sessionID, await tell("SessionStart", sessionID))
    },
    "tool.execute.after": async ({ tool, sessionID, args }, result) => {
      if (!["bash", "edit", "write"].includes(tool) || typeof result?.output !== "string") return
      const { exit, outputPath } = result.metadata ?? {}
      const tool_response = { output: result.output, exit, outputPath }
      const call = { tool_name: tool, tool_input: args, tool_response }
      const said = await tell("PostToolUse", sessionID, call)
      result.output += said + (greetings.get(sessionID) ?? "")
      greetings.set(sessionID, "")
    },
    // A failed edit has no event of its own, but is in the messages on their way to the model.
    "experimental.chat.messages.transform": async (_, { messages }) => {
      for (const message of messages) {
        for (const { id, tool, sessionID, state } of message.parts) {
          if (tool !== "edit" || state.status !== "error") continue
          if (message === messages.at(-1) && !advice.has(id)) {
            const call = { tool_name: tool, tool_input: state.input }
            advice.set(id, await tell("PostToolUseFailure", sessionID, call))
          }
          if (!state.error.endsWith(advice.get(id) ?? "")) state.error += advice.get(id)
        }
      }
    },
  }
}
"""


class Opencode(Agent):
    name = title = "opencode"
    own_files = (".opencode", "opencode.json", "opencode.jsonc")
    events = {"PostToolUse": "", "PostToolUseFailure": "", "SessionStart": ""}
    timeout, allows_comments, plugin = 10_000, True, (_BEFORE, _AFTER)
    servers_key, has_one_command_list = "mcp", True
    server_options = {"type": "local", "timeout": TOOL_SECONDS * 1000}
    bash_env_setting, skips_bash_env = ("env",), ("zsh",)

    def files(self, project: str | None) -> tuple[str, str]:
        folder = project or f"{folder_in('XDG_CONFIG_HOME', '~/.config')}/opencode"
        config = f"{folder}/opencode.json"
        plugins = f"{folder}/.opencode/plugins" if project else f"{folder}/plugins"
        return f"{plugins}/detour.js", config + "c" * os.path.exists(f"{config}c")

    def rule_files(self, project: str | None) -> list[str]:
        return [self.files(project)[1]]

    def restricts_files(self, settings: dict[str, object]) -> bool:
        given = settings.get("permission")
        rules = [given, *(field(given, tool) for tool in ("*", "read", "edit"))]
        by_path = [each for rule in rules[1:] if isinstance(rule, dict) for each in rule.values()]
        return any(verdict in ("deny", "ask") for verdict in rules + by_path)

    def read(self, event: Event) -> Event | None:
        if event.tool in ("edit", "write"):
            return Edit(event, [event.text("tool_input", "filePath")], event.name != "PostToolUse")
        code, saved = (
            event.field("tool_response", "exit"),
            event.text("tool_response", "outputPath"),
        )
        if event.tool != "bash" or code is None:  # it was stopped
            return None
        return Ran(event, event.streams().removeprefix("(no output)"), code, saved=saved)


AGENT = Opencode()
