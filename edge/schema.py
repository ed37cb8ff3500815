"""Reads a TOML file into nested dataclasses, whose fields are the only statement of its keys and defaults."""

import dataclasses
import difflib
import enum
import math
import os
import re
import unicodedata
from pathlib import Path
from typing import Any, Dict, Iterable, Type, TypeVar

import tomli

from edge.errors import UserError

Record = TypeVar("Record")

LARGEST_FILE_BYTES = 1 << 20
_KIND_NAMES = {
    bool: "true or false",
    int: "a whole number, unquoted",
    float: "a number, unquoted",
    str: "text in quotes",
}


def between(low: float, high: float, default: Any = dataclasses.MISSING) -> Any:
    """Declares a numeric field with its range."""
    return dataclasses.field(default=default, metadata={"range": (low, high)})


def read_toml(path: Path, kind: Type[Record]) -> Record:
    """Paths in the file are taken from the file's own folder."""
    try:
        if path.stat().st_size > LARGEST_FILE_BYTES:
            raise UserError("is over 1 MiB, too large for a settings file")
        text = path.read_text(encoding="utf-8-sig")
        return _record(kind, tomli.loads(text), "", path.absolute().parent)
    except OSError as error:
        raise UserError(f"{path}: {error.strerror}") from error
    except UnicodeDecodeError as error:
        raise UserError(f"{path}: is not UTF-8 text; save it as UTF-8") from error
    except tomli.TOMLDecodeError as error:
        raise UserError(f"{path}: is not valid TOML: {error}{_lookalike_in(text)}") from error
    except UserError as error:
        raise UserError(f"{path}: {error}") from error


def as_table(value: Any, folder: Path) -> Any:
    """The inverse of reading: plain values for a TOML file in `folder`."""
    if dataclasses.is_dataclass(value):
        return {key: as_table(item, folder) for key, item in vars(value).items() if item is not None}
    if isinstance(value, enum.Enum):
        return value.value
    if isinstance(value, Path):
        return os.path.relpath(value, folder)
    return value


def _record(kind: Any, table: Dict[str, Any], prefix: str, folder: Path) -> Any:
    fields = {field.name: field for field in dataclasses.fields(kind)}
    for key in table:
        if key not in fields:
            raise UserError(f"unknown key {prefix + key!r}; {_suggestion(key, fields)}")
    values = {}
    for key, field in fields.items():
        if key in table:
            values[key] = _value(field.type, table[key], prefix + key, folder)
            _check_range(field, values[key], prefix + key)
        elif field.default is dataclasses.MISSING:
            raise UserError(f"{prefix + key} is missing")
    return kind(**values)


def _value(kind: Any, value: Any, name: str, folder: Path) -> Any:
    arguments: Any = getattr(kind, "__args__", ())
    if type(None) in arguments:  # Optional[...]: TOML has no null, so the value is there
        return _value(arguments[0], value, name, folder)
    if arguments:  # List[...]
        if not isinstance(value, list):
            raise UserError(f"{name} must be a list in [brackets]")
        return [_value(arguments[0], item, f"each of {name}", folder) for item in value]
    if dataclasses.is_dataclass(kind):
        if not isinstance(value, dict):
            raise UserError(f"{name} must be a section, [{name}]")
        return _record(kind, value, name + ".", folder)
    if issubclass(kind, enum.Enum):
        choices = [member.value for member in kind]
        if value not in choices:
            raise UserError(f"{name} must be one of {', '.join(choices)}, not {value!r}")
        return kind(value)
    if kind is Path:
        return folder / os.path.expanduser(_scalar(str, value, name))
    return _scalar(kind, value, name)


def _scalar(kind: Any, value: Any, name: str) -> Any:
    if type(value) is int and kind in (float, str):  # fps = 5 and id = 101 mean what they say
        return kind(value)
    if type(value) is not kind or (kind is float and not math.isfinite(value)):
        raise UserError(f"{name} must be {_KIND_NAMES[kind]}")
    if kind is str and (not value or "\0" in value):
        raise UserError(f"{name} must not be empty or hold a NUL character")
    return value


def _check_range(field: "dataclasses.Field[Any]", value: Any, name: str) -> None:
    if "range" in field.metadata:
        low, high = field.metadata["range"]
        if not low <= value <= high:
            raise UserError(f"{name} must be from {low:g} to {high:g}, not {value:g}")


def _lookalike_in(text: str) -> str:
    """Word processors and web pages swap these in for plain spaces and quotes, and the eye cannot tell."""
    found = re.search("[\u00a0\u200b\u2018\u2019\u201c\u201d\u3000]", text)
    return f"; the file holds a {unicodedata.name(found[0]).lower()}, so retype that" if found else ""


def _suggestion(key: str, known: Iterable[str]) -> str:
    nearest = difflib.get_close_matches(key.lower(), known, n=1)
    return f"did you mean {nearest[0]!r}?" if nearest else f"the keys here are {', '.join(known)}"
