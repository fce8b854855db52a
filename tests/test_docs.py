"""The manual's commands run, and its generated page is current."""

import csv
import re
import runpy
import shlex
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]


def blocks(page, language):
    text = (ROOT / page).read_text(encoding="utf-8")
    return re.findall(rf"^```{language}\n(.*?)^```", text, re.DOTALL | re.MULTILINE)


def commands(block):
    lines = (line.split("&&")[-1].strip() for line in block.splitlines())
    return [shlex.split(line, comments=True)[1:] for line in lines if line.startswith("dhgnn ")]


def make_tables():
    script = blocks("docs/tutorial.md", "sh")[0].splitlines()[1:-1]
    subprocess.run([sys.executable, "-c", "\n".join(script)], check=True)


def test_the_tutorial_finds_the_blank_roles(dhgnn):
    make_tables()
    for block in blocks("docs/tutorial.md", "sh")[1:]:
        for command in commands(block):
            dhgnn(*command)
    with open("predictions.csv", newline="") as file:
        blank = list(csv.DictReader(file))[::4]
    roles = ["agent", "engineer", "manager"]
    assert sum(row["prediction"] == roles[int(row["id"][1:]) % 3] for row in blank) >= 68
    assert len(Path("new_links.csv").read_text().splitlines()) == 1 + 3 * 300


def test_the_readmes_commands_run(dhgnn, mirror):
    make_tables()
    found = [command for block in blocks("README.md", "sh") for command in commands(block)]
    assert found[0] == ["train"] and len(found) > 8
    for command in found:
        brief = ["--set=epochs=2"] * (command[0] in ("train", "tune", "ablate", "sweep"))
        brief += ["--splits=0"] * bool(brief) + ["--trials=2"] * (command[0] == "tune")
        dhgnn(*command, *brief)
    assert "Chameleon" in dhgnn("report", "--table", 4).out
    assert len(Path("predictions.csv").read_text().splitlines()) == 1 + 300


def test_the_python_example_runs(capsys):
    exec(blocks("docs/architecture.md", "python")[0])
    assert float(re.search(r"'mean': ([\d.]+)", capsys.readouterr().out)[1]) > 80


def test_the_command_reference_is_current():
    generator = runpy.run_path(str(ROOT / "docs/reference.py"))
    assert generator["PAGE"].read_text(encoding="utf-8") == generator["reference"]()


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    targets = re.findall(r"\]\((?!http)([^)#]+)", page.read_text(encoding="utf-8"))
    assert [target for target in targets if not (page.parent / target).exists()] == []


def test_the_results_page_is_what_the_stored_records_give(dhgnn):
    """These records are at format 1, so this also holds later releases to reading it."""
    page = (ROOT / "docs/results.md").read_text(encoding="utf-8")
    command = re.search(r"^    dhgnn (report --runs-dir) results (.*)$", page, re.MULTILINE)
    done = dhgnn(*command[1].split(), ROOT / "results", *command[2].split())
    assert "## Table 4" in done.out and page.endswith(done.out) and not done.err
