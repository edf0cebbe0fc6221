"""`python -m train.languages`"""

from pathlib import Path
from random import Random
from typing import Annotated

import numpy as np
import polars as pl
import typer

from hatefilter.errors import UsageError
from hatefilter.scoring import english as english_test
from hatefilter.scoring import language
from hatefilter.scoring.language import ENGLISH, LATIN, ROMANISED_HINDI, UNKNOWN, name_of
from hatefilter.text.normalise import normalise
from train.augment.written import lines_of
from train.command import new_app, run_app
from train.data.tables import read_table
from train.languages import english, naming

# Model-written comments in languages that no model reads. Every fifth line is kept for measuring.
OTHERS, HELD_OUT_EVERY = Path(__file__).with_name("others"), 5
ENGLISH_FILES = ("everyday/*.csv", "heated/*.csv", "train/davidson.csv", "train/dynahate.csv")
FOREIGN_FILES = ("languages/everyday/*.csv", "languages/train/*.csv")
ENGLISH_ROWS, FOREIGN_ROWS, NAMED_ROWS = 7000, 8000, 2500  # from each file
EXCERPTS, OTHER_EXCERPTS = 3, 6  # of each text at most, since some files are small
MOST_WORDS, FEWEST_WORDS = 14, 3
# Newer than most of the English comments, or a word of another language too.
SLANG = """af aight ain bruh bussin cuz da dat dats dawg deadass dem dey dis fam finna fr frfr
goated gon gonna idc idk ik ikr imma imo ion irl istg lmao lmfao lol lowkey mfs nah naw ngl nvm
ong pog rizz rn simp smh sus tbh tho tryna u ur wit ya yall yea yeet yo""".split()
SLANG_ROWS = 3000
_NOT_PROSE = r"(?:^|\s)(?:[@#]|/?[ru]/)\S+|:\w+:|\brt\b"

app = new_app()


@app.command()
def fit(
    data: Annotated[Path, typer.Option(metavar="DIR", help="The folder that `fetch` fills.")],
    output: Annotated[Path, typer.Option(metavar="DIR")] = language.WEIGHTS.parent,
) -> None:
    """Fit the test for English, and the weights that name a language in Latin letters."""
    random = Random(0)
    own = [" ".join(random.sample(SLANG, FEWEST_WORDS)) for _ in range(SLANG_ROWS)]
    for path in _files(data, ENGLISH_FILES):
        own += _comments(path, ENGLISH_ROWS, is_english=True)
    foreign = normalise(other_comments("train")["text"]).to_list() * OTHER_EXCERPTS
    named = [(text, UNKNOWN) for text in foreign]
    for path in _files(data, FOREIGN_FILES):
        name = ROMANISED_HINDI if path.name.startswith("hi") else path.name[:2]
        if name in LATIN and (found := _comments(path, FOREIGN_ROWS, is_english=False)):
            foreign += (found * EXCERPTS)[:FOREIGN_ROWS]
            named += [(text, name) for text in (found * EXCERPTS)[:NAMED_ROWS]]
    if missing := sorted({*LATIN} - {name for _, name in named}):
        raise UsageError(f"{data}: no comments in {', '.join(missing)}. Run `train fetch` first.")

    texts = [_excerpt(text, random) for text in own + foreign]
    are_foreign = np.arange(len(texts)) >= len(own)
    np.save(output / english_test.WEIGHTS.name, english.fit(texts, are_foreign))
    texts = [_excerpt(text, random) for text, _ in named]
    columns = [LATIN.index(name) for _, name in named]
    np.save(output / language.WEIGHTS.name, naming.fit(texts, columns))


def other_comments(split: str) -> pl.DataFrame:
    lines = (
        (line, path.stem)
        for path in sorted(OTHERS.glob("*.txt"))
        for line in lines_of(path.read_text(encoding="utf-8").splitlines(), split, HELD_OUT_EVERY)
    )
    return pl.DataFrame(list(lines), ["text", "language"], orient="row")


def _files(data: Path, patterns: tuple[str, ...]) -> list[Path]:
    return [path for each in patterns for path in sorted(data.glob(each)) if path.stem != "sources"]


def _comments(path: Path, count: int, is_english: bool) -> list[str]:
    """Those in Latin letters. Every large source holds some of the other class."""
    rows = read_table(path).filter(split="train")["text"]
    rows = rows.filter(~rows.str.contains(r"[\p{L}--\p{Latin}]"))
    texts = normalise(rows.sample(min(count, len(rows)), shuffle=True, seed=0))
    pairs = zip(texts, texts.str.replace_all(_NOT_PROSE, " "), strict=True)
    if is_english:
        return [t for t, prose in pairs if len(t) < 20 or name_of(prose, 0.7) in (None, ENGLISH)]
    return [text for text, prose in pairs if name_of(prose, 0.8) != ENGLISH]


def _excerpt(text: str, random: Random) -> str:
    """Whole comments are too easy to teach much."""
    words, size = text.split(), random.randint(FEWEST_WORDS, MOST_WORDS)
    start = random.randint(0, max(0, len(words) - size))
    return " ".join(words[start : start + size])


if __name__ == "__main__":
    run_app(app, "python -m train.languages")
