"""Every sentence that a person reads. Code passes `Message`s around; a door renders them.

A catalog is a module with a `MESSAGES` dict, one per area and language, imported on first use.
An entry is a `str.format` template, or a (singular, plural) pair chosen by the value `count`.
"""

import os
import sys
from collections.abc import Callable, Mapping
from contextvars import ContextVar

from detour.light import Any

Catalog = dict[str, str | tuple[str, str]]

PACKAGES = {"en": "en", "zh-HK": "zh_hk"}
LANGUAGES = (*PACKAGES, "bilingual")
_VERBATIM, _STORED = "verbatim", "stored"
_LIST_SEPARATORS = {"zh-HK": "、"}
_chosen: ContextVar[str | None] = ContextVar("language", default=None)


class Message(str):
    """A sentence that can be said again in any language, as `str()` and `render` do.

    It is text itself, because the library's results and errors hold it. A value is text, a number,
    a message, or a list of them.
    """

    key: str
    values: Mapping[str, Any]

    def __new__(cls, key: str, values: Mapping[str, Any]) -> "Message":
        message = super().__new__(cls, _render(key, values, current_language()))
        message.key, message.values = key, values
        return message

    def __reduce__(self) -> tuple[object, ...]:
        return Message, (self.key, self.values)

    def __str__(self) -> str:
        return render(self)


def say(key: str, /, **values: object) -> Message:
    return Message(key, values)


def verbatim(text: str | Message) -> Message:
    """Wrap words that are not ours to translate, such as a plug-in's."""
    return text if isinstance(text, Message) else say(_VERBATIM, text=text)


def use_language(language: str | None) -> None:
    _chosen.set(language)


def known_language(name: str) -> str | None:
    """The language that a tag such as `zh_HK.UTF-8` or `yue` asks for, if Detour has it."""
    tag = name.partition(".")[0].replace("_", "-").lower()
    if tag.startswith(("yue", "zh-hant-hk")):
        return "zh-HK"
    matches = (each for each in LANGUAGES if f"{tag}-".startswith(f"{each.lower()}-"))
    return next(matches, None)


def current_language() -> str:
    if chosen := _chosen.get() or known_language(os.environ.get("DETOUR_LANG", "")):
        return chosen
    locales = (os.environ.get(name) for name in ("LC_ALL", "LC_MESSAGES", "LANG"))
    return known_language(next(filter(None, locales), "")) or "en"


def catalog(language: str, area: str) -> Catalog:
    name = f"{__name__}.{PACKAGES[language]}.{area}"
    __import__(name)
    messages: Catalog = sys.modules[name].MESSAGES
    return messages


def render(message: Message, language: str | None = None) -> str:
    return _render(message.key, message.values, language or current_language())


def _render(key: str, values: Mapping[str, Any], language: str) -> str:
    if language == "bilingual":
        return "\n".join(dict.fromkeys(_render(key, values, each) for each in PACKAGES))
    if key == _VERBATIM:
        return str(values["text"])
    if key == _STORED:
        return str(values.get(language) or values.get("en", ""))
    area, _, name = key.partition(".")
    template = catalog(language, area)[name]
    if isinstance(template, tuple):
        template = template[values["count"] != 1]
    return template.format_map({k: _spell(v, language) for k, v in values.items()})


def _spell(value: object, language: str) -> str:
    if isinstance(value, Message):
        return render(value, language)
    if isinstance(value, list | tuple):
        return _LIST_SEPARATORS.get(language, ", ").join(_spell(item, language) for item in value)
    return str(value)


def store(message: Message) -> dict[str, str]:
    """The JSON form: finished text per language, so it outlives any change to the catalogs."""
    return {language: render(message, language) for language in PACKAGES}


def recalled(stored: Mapping[str, str]) -> Message:
    """What `store` kept, as a message again."""
    return Message(_STORED, stored)


def recall(stored: Mapping[str, str], language: str | None = None) -> str:
    return render(recalled(stored), language)


def in_each_language(compose: Callable[[], str]) -> str:
    """For text of many messages: under `bilingual` it is given whole in one, then in the other."""
    chosen, texts = current_language(), []
    for language in PACKAGES if chosen == "bilingual" else (chosen,):
        token = _chosen.set(language)
        try:
            texts.append(compose())
        finally:
            _chosen.reset(token)
    return "\n\n".join(dict.fromkeys(texts))
