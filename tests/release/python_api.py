"""The facts of the public modules: names, signatures, keys and fields."""

import dataclasses
import importlib
import inspect
import typing

from tests.release.facts import REQUIRES

MODULES = ("kyro.sdk", "kyro.plugins.api")


def facts():
    package, sdk = importlib.import_module("kyro"), importlib.import_module("kyro.sdk")
    found = {"kyro": {f"exports {name}" for name in package.__all__ if hasattr(package, name)}}
    found["kyro"] |= {f"shares {name}" for name in package.__all__ if getattr(package, name) is getattr(sdk, name, 0)}
    for module in map(importlib.import_module, MODULES):
        for name in module.__all__:
            found |= describe(f"{module.__name__}.{name}", getattr(module, name), module)
    return found


def describe(subject, thing, module):
    if typing.is_typeddict(thing):
        return {subject: set(_contents(thing, ""))}
    if not inspect.isclass(thing):
        return {subject: set(_signature(thing))}
    bases = {name for name in module.__all__ if getattr(module, name) in thing.__mro__[1:]}
    bases |= {base.__name__ for base in (Exception, tuple) if issubclass(thing, base)}
    found = {subject: {f"is a {name}" for name in bases} | set(_fields(thing))}
    if typing.Protocol not in thing.__bases__:
        found[subject] |= set(_signature(thing))
    for name, member in inspect.getmembers(thing):
        if name.startswith("_"):
            continue
        if inspect.isfunction(member):
            found[f"{subject}.{name}"] = set(_signature(member, is_method=True))
        elif isinstance(member, property):
            found[subject].add(f"has {name}")
    return found


def _fields(kind):
    names = [field.name for field in dataclasses.fields(kind)] if dataclasses.is_dataclass(kind) else []
    for name in (*names, *getattr(kind, "_fields", ())):
        yield f"has {name}"


def _signature(function, is_method=False):
    parameters = list(inspect.signature(function).parameters.values())[is_method:]
    for place, parameter in enumerate(parameters):
        name = parameter.name
        if parameter.kind in (parameter.VAR_POSITIONAL, parameter.VAR_KEYWORD):
            yield f"takes any {parameter.kind.description}"
            continue
        if parameter.kind is not parameter.KEYWORD_ONLY:
            yield f"position {place} is {name}"
        if parameter.kind is not parameter.POSITIONAL_ONLY:
            yield f"keyword {name}"
        if parameter.default is parameter.empty:
            yield f"{REQUIRES}{name}"
        elif isinstance(parameter.default, bool | int | float | str):
            yield f"{name} defaults to {parameter.default!r}"


def _contents(hint, path):
    """The keys of a TypedDict and of those within it, and the values that a key is limited to."""
    if typing.is_typeddict(hint):
        for key, inner in typing.get_type_hints(hint).items():
            yield f"has {path}.{key}"
            if key in hint.__required_keys__:
                yield f"always has {path}.{key}"
            yield from _contents(inner, f"{path}.{key}")
    elif typing.get_origin(hint) is typing.Literal:
        yield from (f"{path} may be {value!r}" for value in typing.get_args(hint))
    else:
        for inner in typing.get_args(hint):
            yield from _contents(inner, path)
