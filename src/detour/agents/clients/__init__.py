"""The coding agents. Each is the module of its name, and only the one asked for is imported."""

from detour.agents.agent import Agent

NAMES = ("claude", "codex", "gemini", "opencode", "qwen", "copilot")


def agent_named(name: str) -> Agent:
    agent: Agent = __import__(f"{__name__}.{name}", fromlist=["AGENT"]).AGENT
    return agent
