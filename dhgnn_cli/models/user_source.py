"""Where a user's model comes from: `FILE.py:Class`, or a class. Only the user ever names one."""

import contextlib
import hashlib
import inspect
import marshal
import re
import sys
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path
from types import ModuleType
from typing import Any

from dhgnn_cli.errors import UserError, describe_failure, suggest
from dhgnn_cli.models.registry import canonical_model

FILE_AND_CLASS = re.compile(r"(.+\.py):(\w+)", re.IGNORECASE)


@dataclass(frozen=True)
class UserModel:
    """It carries its code, so that a worker needs no copy of the file."""

    name: str
    """`FILE.py:Class`, without the folder; or `python:Class` for a class that has no file."""
    digest: str
    """Of the code, which run ids cover."""
    path: str = ""
    source: bytes = field(default=b"", repr=False)
    given: Any = None
    """The class, where it was passed as one."""

    def method(self) -> Any:
        return _method(self)

    def __reduce__(self) -> tuple[Any, ...]:
        """A class from a notebook or a script cannot be imported by a worker, so it is copied."""
        import cloudpickle

        return _received, (cloudpickle.dumps(vars(self)),)

    @classmethod
    def of_file(cls, path: Path, name: str) -> "UserModel":
        if not path.is_file():
            raise UserError(f"There is no file {path}.", "Check the path given to --model.")
        source = path.read_bytes()
        return cls(f"{path.name}:{name}", _digest(source), str(path.resolve()), source)

    @classmethod
    def of_class(cls, given: type) -> "UserModel":
        path = Path(getattr(sys.modules.get(given.__module__), "__file__", None) or "")
        # A script's file holds more than its model, and a function's class may capture values.
        if (
            path.suffix == ".py"
            and given.__module__ != "__main__"
            and "<" not in given.__qualname__
        ):
            name, code = f"{path.name}:{given.__name__}", path.read_bytes()
        else:
            name, code = f"python:{given.__name__}", _behaviour(given, given.__module__, set())
        return cls(name, _digest(code), given=given)


def _received(fields: bytes) -> UserModel:
    """Only ever called on what this program's own process sent to its worker."""
    import cloudpickle

    return UserModel(**cloudpickle.loads(fields))


def find_model(model: Any) -> str | UserModel:
    """From what the user gave as the model: a built-in one's name, or their own."""
    if isinstance(model, type):
        return UserModel.of_class(model)
    if not isinstance(model, str):
        raise UserError(f"A model is a name or a class, and not a {type(model).__name__}.")
    if match := FILE_AND_CLASS.fullmatch(model.strip()):
        return UserModel.of_file(Path(match[1]).expanduser(), match[2])
    if model.lower().endswith(".py"):
        raise UserError(f"Which class in {model} is the model?", f"Write {model}:Net.")
    return canonical_model(model)


def is_users(name: str) -> bool:
    return ":" in name


def normal_name(name: str) -> str:
    """Of a model that a file names. This never loads any code."""
    return Path(name).name if is_users(name) else canonical_model(name)


def _digest(code: bytes) -> str:
    return hashlib.sha256(code).hexdigest()[:16]


def _behaviour(value: Any, module: str, seen: set[int]) -> bytes:
    """The code of a class or function, with the constants and the module's helpers that it uses."""
    if isinstance(value, bool | int | float | str | bytes | None):
        return repr(value).encode()
    parts: list[Any] = []
    if isinstance(value, tuple | list | dict | frozenset):
        unordered = isinstance(value, frozenset)
        parts = [*value.items()] if isinstance(value, dict) else [*value]
        parts = sorted(parts, key=repr) if unordered else parts
    elif inspect.iscode(value):
        parts = [value.co_code, value.co_names, value.co_consts]
    elif getattr(value, "__module__", None) != module or id(value) in seen:
        return str(getattr(value, "__qualname__", type(value).__name__)).encode()
    elif inspect.isclass(value):
        seen.add(id(value))
        own = {k: v for k, v in vars(value).items() if callable(v) or not k.startswith("_")}
        parts = [value.__bases__, own]
    elif inspect.isfunction(value):
        seen.add(id(value))
        named = [value.__globals__.get(name) for name in _names(value.__code__)]
        captured = [cell.cell_contents for cell in value.__closure__ or ()]
        parts = [value.__code__, value.__defaults__, value.__kwdefaults__, named, captured]
    return marshal.dumps([_digest(_behaviour(part, module, seen)) for part in parts], 2)


def _names(code: Any) -> list[str]:
    inner = (name for const in code.co_consts if inspect.iscode(const) for name in _names(const))
    return [*code.co_names, *inner]


@cache
def _method(model: UserModel) -> Any:
    from dhgnn_cli.models.adapter import adapted

    return adapted(model.given or _load(model), model.name)


def _load(model: UserModel) -> Any:
    module = ModuleType(f"dhgnn_user_model_{model.digest}")
    sys.modules[module.__name__] = module
    module.__file__, folder = model.path, str(Path(model.path).parent)
    # As when a script is run, the file may import those beside it.
    sys.path.insert(0, folder)
    try:
        exec(compile(model.source, model.path, "exec"), vars(module))
    except Exception as error:
        raise UserError(
            f"Cannot load {model.path}: {describe_failure(error, model.path)}"
        ) from error
    finally:
        with contextlib.suppress(ValueError):
            sys.path.remove(folder)
    wanted = model.name.rpartition(":")[2]
    if not hasattr(module, wanted):
        raise UserError(f"{model.path} has no class '{wanted}'.", suggest(wanted, vars(module)))
    return getattr(module, wanted)
