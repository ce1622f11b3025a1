import copy
import json
import random

from detour.agents.json_text import respell


def value(chance, depth=0):
    kind = chance.randrange(4 if depth < 3 else 2)
    if kind < 2:
        return chance.choice([None, 2, 1.5, "", "é\n", '", ]}:', "\\"])
    items = [value(chance, depth + 1) for _ in range(chance.randrange(4))]
    return items if kind == 2 else {f'k"{number}': item for number, item in enumerate(items)}


def containers(data):
    if isinstance(data, dict | list):
        yield data
        for item in data.values() if isinstance(data, dict) else data:
            yield from containers(item)


def test_an_addition_is_spelled_right_and_removing_it_restores_the_text():
    chance = random.Random(8)
    for _ in range(1000):
        old = {"a": value(chance), "b": value(chance)}
        layout = {
            "indent": chance.choice([None, 2, 4, "\t"]),
            "ensure_ascii": chance.random() < 0.5,
        }
        text = json.dumps(old, **layout).replace("\n", chance.choice(["\n", "\r\n"])) + "\n"
        new = copy.deepcopy(old)
        target = chance.choice([each for each in containers(new) if isinstance(each, dict)])
        target["added"] = value(chance)
        changed = respell(text, new)
        assert json.loads(changed) == new
        assert respell(changed, old) == text


def test_what_is_added_follows_the_indentation_around_it():
    text = '{\n\t"allow": ["a",   "b"],\n\t"n": 1.50\n}\n'
    new = {"allow": ["a", "b"], "n": 1.5, "hooks": {"x": [1]}}
    added = ',\n\t"hooks": {\n\t\t"x": [\n\t\t\t1\n\t\t]\n\t}\n}\n'
    assert respell(text, new) == text.removesuffix("\n}\n") + added
