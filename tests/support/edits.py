"""Spell edits, and apply them without a disk."""

from detour.patch.apply import apply
from detour.patch.parse import parse

SHOP = '''\
"""A small shop."""

import json
import os


class Cart:
    def __init__(self):
        self.items = []

    def total(self):
        result = 0
        for item in self.items:
            result += item.price
        return result

    def clear(self):
        self.items = []


class Order:
    def total(self):
        result = 0
        for line in self.lines:
            result += line.price
        return result


def load(path):
    with open(path) as file:
        data = json.load(file)
    print("loaded", path)
    return data
'''


def patched(before, edit):
    """Text gives text, and bytes give bytes."""
    data = before.encode() if isinstance(before, str) else before
    for part in parse(edit):
        data = apply(part, data)
    return data.decode() if isinstance(before, str) else data


def block(old, new, name=None):
    heading = f"{name}\n" if name else ""
    return f"{heading}<<<<<<< SEARCH\n{old}=======\n{new}>>>>>>> REPLACE\n"


def envelope(body, name="shop.py"):
    return f"*** Begin Patch\n*** Update File: {name}\n{body}*** End Patch\n"


def diff(body, name="shop.py"):
    return f"--- a/{name}\n+++ b/{name}\n{body}"


def swapped(text, *pairs):
    for old, new in pairs:
        assert text.count(old) == 1, old
        text = text.replace(old, new)
    return text
