"""The docs are current, short and linked. `python -m docs.refresh` mends what is generated."""

import doctest
import re
import shlex

import pytest
import typer
from helpers import ROOT

from docs import options, refresh
from hatefilter.cli.app import app

USER_PAGES = ("guide", "commands", "formats", "operations", "serve", "library", "policy")
SCORE = r"\b[01]\.\d{4}\b|\d+(?=%\))"
STALE = "is stale: run `python -m docs.refresh`"
COMMANDS = typer.main.get_group(app).commands


def test_the_option_tables_and_the_readmes_figures_are_current():
    for path in refresh.PAGES:
        page = path.read_text()
        assert refresh.with_blocks(page) == page, f"{path.name} {STALE}"


def test_the_output_shown_is_what_the_commands_print():
    for path in refresh.PAGES:
        shown = path.read_text()
        printed = refresh.with_outputs(shown)
        assert re.split(SCORE, printed) == re.split(SCORE, shown), f"{path.name} {STALE}"
        # Another processor may round the last digit of a score or a percentage the other way.
        for old, new in zip(re.findall(SCORE, shown), re.findall(SCORE, printed), strict=True):
            assert abs(int(old.replace(".", "")) - int(new.replace(".", ""))) <= 1, STALE


def test_every_command_has_its_options_in_the_reference():
    reference = (ROOT / "docs" / "commands.md").read_text()
    tables = re.findall(r"<!-- generated: options of (.*) -->", reference)
    assert sorted(tables) == sorted([*COMMANDS, options.SHARED])


def test_every_command_line_in_the_docs_parses():
    pages = "".join(path.read_text() for path in refresh.PAGES).replace("\\\n", "")
    lines = re.findall(r"^(?:\$ )?hatefilter ([a-z]+)\b([^|&\n]*)", pages, re.MULTILINE)
    lines = [(name, rest) for name, rest in lines if name in COMMANDS]
    assert len(lines) > 10
    for name, rest in lines:
        COMMANDS[name].make_context(name, shlex.split(rest, comments=True))


def test_the_librarys_examples_give_what_they_show(monkeypatch):
    monkeypatch.chdir(ROOT)
    failed, tried = doctest.testfile("docs/library.md", module_relative=False)
    assert tried and not failed


@pytest.mark.parametrize(
    ("paths", "most"), [(["README.md"], 700), ([f"docs/{name}.md" for name in USER_PAGES], 9000)]
)
def test_the_manual_stays_short(paths, most):
    assert sum(len((ROOT / path).read_text().split()) for path in paths) <= most


def test_links_lead_somewhere():
    for page in refresh.PAGES:
        links = re.findall(r"\]\((?!https?:)([^)# ]*)#?([^) ]*)", page.read_text())
        for path, anchor in links:
            target = page.parent / path if path else page
            assert target.exists(), f"{page.name}: {path}"
            if anchor:
                headings = re.findall(r"^#+ (.*)", target.read_text().lower(), re.MULTILINE)
                anchors = [re.sub(r"[^\w -]", "", each).replace(" ", "-") for each in headings]
                assert anchor in anchors, f"{page.name}: {path}#{anchor}"
