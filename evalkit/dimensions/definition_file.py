"""A definition and its tuples as a YAML or JSON file."""

import json
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import yaml

from evalkit import limits
from evalkit.dimensions.definition import Checked, Definition, Line
from evalkit.dimensions.fields import labelled
from evalkit.dimensions.tuples import TupleSpace
from evalkit.documents.decoding import check_size, decode, naming, tidy, unfenced
from evalkit.documents.parsing import parse_json, too_deep
from evalkit.errors import InputError

_TYPE_NAMES = {
    "str": "text",
    "string": "text",
    "int": "integer",
    "float": "number",
    "bool": "yes/no",
    "boolean": "yes/no",
}
_NULLS = ("", "~", "null", "Null", "NULL")


@dataclass(frozen=True, slots=True)
class DefinitionFile:
    definition: Definition
    tuples: Sequence[Mapping[str, str]] = ()
    """Tuples to start from. More are added where `definition.count` asks for more."""


class _Listed(Checked):
    tuples: tuple[dict[Line, Line], ...] = ()


def read_definition(name: str, data: bytes) -> DefinitionFile:
    """`name` is the file's, for messages. Every value is read as the text that was typed."""
    with naming(name):
        check_size(len(data))
        text = unfenced(decode(data)).replace("\xa0", " ")
        is_json = name.lower().endswith(".json")
        parts = _settings(_texts(parse_json(text) if is_json else _parse_yaml(text)))
        if not isinstance(parts, dict) or not parts.get("fields"):
            raise InputError(
                "It has no `fields`. List them, each with a `name` and a `description`."
            )
        listed = _Listed.of({"tuples": parts.pop("tuples", ())}).tuples
        limits.check(len(listed), limits.TUPLES, "tuples")
        definition = Definition.of(_long_form(parts))
        definition = definition.changed(exclude=[_named(definition, r) for r in definition.exclude])
        _check_rules(definition)
        return DefinitionFile(definition, _checked_tuples(definition, listed))


def write_definition(file: DefinitionFile) -> str:
    parts = file.definition.model_dump(mode="json", exclude_defaults=True, exclude={"exclude"})
    parts |= {
        "exclude": list(_live_rules(file.definition)),
        "tuples": [dict(each) for each in file.tuples],
    }
    given = {key: part for key, part in parts.items() if part != []}
    return yaml.safe_dump(
        given, sort_keys=False, allow_unicode=True, default_flow_style=None, width=100
    )


def _live_rules(definition: Definition) -> Iterator[dict[str, list[str]]]:
    """The rules in force, and those that wait for a field's options to be proposed."""
    for rule in definition.exclude:
        waiting = {name: list(rule[name]) for name in rule if definition.options.get(name) == ()}
        rest = {name: rule[name] for name in rule if name not in waiting}
        if (live := definition.in_force(rest) if rest else {}) is not None:
            yield waiting | live


def _parse_yaml(text: str) -> Any:
    """From events, because YAML's own types would turn `no` into false and `007` into 7."""
    events = yaml.parse(text, Loader=yaml.CBaseLoader)
    try:
        documents = [
            _node(next(events), events, 0) for e in events if type(e) is yaml.DocumentStartEvent
        ]
    except yaml.YAMLError as error:
        mark = getattr(error, "problem_mark", None)
        place = f" at line {mark.line + 1}, column {mark.column + 1}" if mark else ""
        problem = getattr(error, "problem", None) or "it holds a control character"
        if mark and text.split("\n")[min(mark.line, text.count("\n"))].lstrip(" ").startswith("\t"):
            problem = "it is indented with a tab, where YAML needs spaces"
        raise InputError(f"It is not valid YAML{place}: {problem}.") from error
    documents = [each for each in documents if each is not None]
    if len(documents) > 1:
        raise InputError("It holds more than one YAML document. Give each definition a file.")
    return documents[0] if documents else None


def _node(event: Any, events: Iterator[Any], depth: int) -> Any:
    line = event.start_mark.line + 1
    if isinstance(event, yaml.ScalarEvent):
        return None if not event.style and event.value in _NULLS else event.value
    if isinstance(event, yaml.AliasEvent):
        raise InputError(f"Line {line} refers to an anchor (*{event.anchor}). Write its value out.")
    if depth >= limits.NESTING:
        raise too_deep()
    items = []
    while not isinstance(inner := next(events), yaml.CollectionEndEvent):
        items.append(_node(inner, events, depth + 1))
    if isinstance(event, yaml.SequenceStartEvent):
        return items
    keys = items[::2]
    if not all(isinstance(key, str) for key in keys):
        raise InputError(f"The block at line {line} has a key that is not plain text.")
    mapping = dict(zip(keys, items[1::2], strict=True))
    if len(mapping) < len(keys):
        twice = next(
            key for key, first in zip(keys, [*mapping, None], strict=False) if key != first
        )
        raise InputError(f"The block at line {line} has “{twice}” twice.")
    return mapping


def _texts(node: Any) -> Any:
    if isinstance(node, dict):
        return {tidy(key): _texts(part) for key, part in node.items()}
    if isinstance(node, list):
        return [_texts(part) for part in node if part is not None]
    return None if node is None else tidy(node if isinstance(node, str) else json.dumps(node))


def _settings(node: Any) -> Any:
    """A block of settings, whose names may be in any case, without those left empty."""
    if not isinstance(node, dict):
        return node
    return {_word(key): part for key, part in node.items() if part not in (None, "")}


def _word(text: Any) -> Any:
    return text.lower().replace("-", "_").replace(" ", "_") if isinstance(text, str) else text


def _long_form(parts: dict[str, Any]) -> dict[str, Any]:
    """Spell out the short ways to give fields and goals."""
    fields, goals = parts["fields"], parts.get("goals", [])
    if isinstance(fields, dict):
        fields = [_short_field(name, rest) for name, rest in fields.items()]
    if isinstance(goals, str):
        parts["goals_text"], goals = goals, []
    if isinstance(fields, list):
        parts["fields"] = [
            _field({"name": each} if isinstance(each, str) else each) for each in fields
        ]
    if isinstance(goals, list):
        parts["goals"] = [
            {"text": each} if isinstance(each, str) else _settings(each) for each in goals
        ]
    return parts | {key: _word(parts[key]) for key in ("strategy", "goal_mode") if key in parts}


def _short_field(name: str, rest: Any) -> dict[str, Any]:
    if not isinstance(rest, dict):
        rest = {"values" if isinstance(rest, list) else "description": rest}
    return {"name": name, **rest}


def _field(node: Any) -> Any:
    field = _settings(node)
    if isinstance(field, dict) and isinstance(kind := field.get("type"), str):
        field["type"] = _TYPE_NAMES.get(kind.lower(), kind.lower())
    return field


def _named(definition: Definition, by_field: Mapping[str, Any]) -> dict[str, Any]:
    """With the fields' names as the definition spells them."""
    names = {field.name.casefold(): field.name for field in definition.fields}
    if unknown := [name for name in by_field if name.casefold() not in names]:
        raise InputError(f"A rule or a tuple names “{unknown[0]}”, which is not a field.")
    return {names[name.casefold()]: part for name, part in by_field.items()}


def _check_rules(definition: Definition) -> None:
    """A mistyped value would exclude nothing, in silence."""
    for rule in definition.exclude:
        options = {name: definition.options[name] or values for name, values in rule.items()}
        TupleSpace(options or definition.options, [rule])


def _checked_tuples(
    definition: Definition, listed: Sequence[Mapping[str, str]]
) -> list[dict[str, str]]:
    if not listed:
        return []
    space, found = definition.space(), {}
    for number, given in enumerate(listed, 1):
        values = _named(definition, given)
        if problem := space.problem(values):
            raise InputError(f"Tuple {number} does not fit. {problem}")
        spelled = labelled(space.spelled(values))
        found[tuple(spelled.values())] = spelled
    return list(found.values())
