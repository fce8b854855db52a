"""Writes docs/commands.md from the commands' own help: python docs/reference.py"""

import inspect
from pathlib import Path

import typer

from dhgnn_cli.cli.app import app

PAGE = Path(__file__).with_name("commands.md")
OPENING = """# Commands

Generated from the text behind `dhgnn COMMAND --help` by `python docs/reference.py`.

Results go to stdout, and progress and messages to stderr. With `--json`, stdout holds one JSON
document and nothing else. A mistake in the input exits with status 2 and names its cause.
"""


def row(parameter) -> str:
    names = " / ".join([*parameter.opts, *parameter.secondary_opts])
    shown, default = getattr(parameter, "show_default", None), parameter.default
    if parameter.required:
        default = "required"
    elif isinstance(shown, str):
        default = shown
    elif default is None or default is False:
        default = ""
    variable = f" Also `{parameter.envvar}`." if parameter.envvar else ""
    return f"| `{names}` | {parameter.help or ''}{variable} | {default} |"


def reference() -> str:
    lines = [OPENING]
    for name, command in typer.main.get_command(app).commands.items():
        lines += [f"## {name}", "", inspect.cleandoc(command.help), ""]
        lines += ["| Flag | Meaning | Default |", "| --- | --- | --- |"]
        lines += [*map(row, command.params), ""]
    return "\n".join(lines)


if __name__ == "__main__":
    PAGE.write_text(reference(), encoding="utf-8")
