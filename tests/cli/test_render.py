import io

from rich.console import Console

from dhgnn_cli.cli import render


def test_a_table_wider_than_the_terminal_is_cut_and_no_number_folded(monkeypatch):
    screen = io.StringIO()
    terminal = Console(file=screen, force_terminal=True, color_system=None, width=31)
    monkeypatch.setattr(render, "stdout", terminal)
    numbers = [f"{column}.2345" for column in range(7)]
    render.table("Title", ["name", *"abcdefg"], [["row", *numbers]])
    rows = [line.split() for line in screen.getvalue().splitlines() if line.startswith("row")]
    assert rows == [["row", *numbers[:3]], ["row", *numbers[3:6]], ["row", numbers[6]]]
