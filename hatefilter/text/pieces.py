"""Greedy longest-first word pieces, as BERT has them."""

from functools import cached_property

import numpy as np

from hatefilter.text.repair.letters import LONGEST_SPLIT_WORD, Letters, Trie
from hatefilter.text.sequences import Sequences
from hatefilter.text.vocabulary import CONTINUATION, OTHER, Vocabulary

_LONGEST_PIECE = 18


class Pieces:
    def __init__(self, vocabulary: Vocabulary) -> None:
        ids, pieces = vocabulary.ids, vocabulary.pieces
        self.beginnings = {each[:-2]: ids[each] for each in pieces if each.endswith(CONTINUATION)}
        self._endings = {each[2:]: ids[each] for each in pieces if each.startswith(CONTINUATION)}
        self._longest_ending = min(_LONGEST_PIECE, max(map(len, self._endings), default=0))
        self._other = ids[OTHER]

    def of(self, word: str) -> list[int]:
        if len(word) > LONGEST_SPLIT_WORD:
            return [self._other]
        pieces, known, longest = [], self.beginnings, _LONGEST_PIECE
        while word:
            head = word[:longest]
            while head not in known:
                if not (head := head[:-1]):
                    return [self._other]
            pieces.append(known[head])
            word, known, longest = word[len(head) :], self._endings, self._longest_ending
        return pieces

    def of_all(self, letters: Letters) -> Sequences:
        """As `of`, for words that are short enough to be split."""
        # For each place, the longest piece that begins there.
        ids, ends = np.zeros(len(letters.codes), np.int32), np.zeros(len(letters.codes), np.intp)
        inner = np.delete(np.arange(len(ids)), letters.starts)
        for trie, places in zip(self._tries, (letters.starts, inner), strict=True):
            for found, found_ends, numbers in trie.matches(letters, places):
                ids[found], ends[found] = numbers, found_ends
        reached, places = np.zeros(len(ids), bool), letters.starts
        while len(places):
            reached[places] = True
            places = ends[places]
            places = places[places > 0]
        whole = reached[letters.ends]
        reached[letters.ends] = False
        ids[letters.starts[~whole]] = self._other
        found_in = Sequences.end_to_end(ids[reached], np.add.reduceat(reached, letters.starts))
        return Sequences(found_in.ids, found_in.starts, np.where(whole, found_in.lengths, 1))

    @cached_property
    def _tries(self) -> tuple[Trie, Trie]:
        return Trie(self.beginnings, _LONGEST_PIECE), Trie(self._endings, _LONGEST_PIECE)
