"""What is missing is there, or locked, but the step ran in the wrong environment."""

from detour.catalog.inactive_python import for_modules
from detour.catalog.missing_program import for_program
from detour.catalog.node_dependencies import is_node
from detour.catalog.wrong_directory import for_directory
from detour.core.errors import DetourError
from detour.fix.proposal import Decline, Proposal, Situation


def propose(situation: Situation) -> Proposal:
    modules = [each for each in situation.of_kind("missing-dependency") if not is_node(each)]
    try:
        if misplaced := situation.of_kind("wrong-directory"):
            return for_directory(situation, misplaced)
        if programs := [each for each in situation.of_kind("command-not-found") if each.name]:
            return for_program(situation, programs[0])
        return for_modules(situation, modules) if modules else None
    except DetourError as error:
        return Decline(error.message)
