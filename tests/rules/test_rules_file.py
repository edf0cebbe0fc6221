"""Reading a rules file, and naming what is wrong with one."""

import pytest
from helpers import SAMPLES, write

from hatefilter.errors import UsageError
from hatefilter.rules.file import MOST_BYTES, MOST_RULES, read_rules
from hatefilter.rules.rule import Rule

GOOD = '# ours\n[[block]]\nname = "fine"\nwords = ["a b"]\n\n'  # five lines


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_file_from_a_windows_editor_reads_the_same(encoding):
    text = (SAMPLES / "rules.toml").read_text().replace("\n", "\r\n")
    assert read_rules(write("r.toml", text.encode(encoding))) == read_rules(SAMPLES / "rules.toml")


def test_slips_with_one_meaning_are_taken():
    path = write(
        "r.toml", '[Block]\nName = "a"\nwords = " x "\n[[allow]]\nname="b"\nfield="id"\nwords=[7]'
    )
    assert read_rules(path) == (
        Rule(name="a", blocks=True, words=("x",)),
        Rule(name="b", blocks=False, words=("7",), field="id"),
    )


@pytest.mark.parametrize(
    ("rest", "line", "cause"),
    [
        ("pattern = '(free'", 8, "unclosed group"),
        ("pattern = '(?<=a)b'", 8, "look-around"),
        ("pattern = '(a)\\1'", 8, "backreferences"),
        ("pattern = 'free|'", 8, "matches every text"),
        ('pattern = "\\bfree"', 8, "single quotes"),
        ('pattern = "free\\s"', 8, "single quotes"),
        ("pattern = ['a', 'b']", 8, "one text"),
        ("words = [“free”]", 8, "straight quotes"),
        ("words = []", 8, "none blank"),
        ("words = ['a', ' ']", 8, "none blank"),
        ("words = [['a']]", 8, "a list such as"),
        (f"words = ['{'a' * 501}']", 8, "limit of 500"),
        ("words = ['f*ck', 'a**', 'scam*']", 8, "scam"),
        ("words = ['*scam*']", 8, "wildcard"),
        ("word = ['a']", 8, "nearest key is 'words'"),
        ("words = ['a']\nfield = ''", 9, "not blank"),
        ("words = ['a']\npattern = 'b'", 6, "not both"),
        ("", 6, "either words or a pattern"),
    ],
    ids=lambda value: str(value)[:24],
)
def test_a_bad_rule_is_named_with_its_line(rest, line, cause):
    with pytest.raises(UsageError, match=f"^r.toml: line {line}: rule 'odd one': .*{cause}"):
        read_rules(write("r.toml", f'{GOOD}[[block]]\nname = "odd one"\n{rest}\n'))


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (f"{GOOD}[[allow]]\nwords = ['a']", "line 6: rule allow 1: it has no name"),
        (f"{GOOD}[[allow]]\nname = 'fine'\nwords = ['a']", "line 7: rule 'fine': another rule"),
        (f"{GOOD}[[deny]]\nname = 'a'", "line 6: 'deny' is no kind of rule"),
        ("\nblock = [{name = 'a', pattern = '('}]", "line 2: rule 'a'"),
        ("block = ['a', 'b']", "line 1: rule block 1: begin it with"),
        (f"{GOOD}# café".encode("cp1252"), "line 6 is not UTF-8"),
        (f"#\0{GOOD}", "line 1: not valid TOML"),
        ("free nitro\nbuy followers\n", "line 1: not valid TOML"),
        ("a = " + "[" * 5000, "nested too deeply"),
        ("#" * (MOST_BYTES + 1), "limit of 1 MB"),
        ("".join(f"[[block]]\nname='{n}'\nwords=['a']\n" for n in range(MOST_RULES + 1)), "2,000"),
    ],
    ids=lambda value: str(value)[-24:],
)
def test_other_faults_are_named(content, message):
    with pytest.raises(UsageError, match=f"^r.toml: .*{message}"):
        read_rules(write("r.toml", content))
