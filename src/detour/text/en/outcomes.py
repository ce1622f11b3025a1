from detour.text import Catalog

MESSAGES: Catalog = {
    "verified": "{detour} was applied: {summary}.",
    "rolled-back": "{detour} was tried ({summary}) and rolled back: {detail}",
    "stopped-short": "{detour} got part of the way ({summary}): {detail}",
    "declined": "{detour}: {detail}",
    "refused": "{detour} was not applied, as you asked.",
    "needs-confirmation": "{detour} needs your consent to {summary}. {detail}",
    "proposed": "{detour} would {summary}. {detail}",
    "limit-reached": "{detour} stopped: {detail}",
}
