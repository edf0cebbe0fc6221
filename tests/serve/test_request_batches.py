import asyncio
import threading

import pytest
from helpers import OLD_BUNDLE

from hatefilter.scoring.bundle import Bundle
from hatefilter.scoring.engine import Engine
from hatefilter.serve.queue import RequestQueue


def gathered(requests, batch_size):
    """The answers, and the batches that they were worked out in."""
    batches = []

    def work(texts):
        batches.append(texts)
        return [text.upper() for text in texts]

    async def call_all():
        return await asyncio.gather(*map(RequestQueue(work, 1, batch_size), requests))

    answers = asyncio.run(call_all())
    assert answers == [[text.upper() for text in texts] for texts in requests]
    return batches


def test_concurrent_requests_share_a_batch_and_each_gets_its_own_results():
    assert gathered([["a"], [], ["b", "c"], ["d"]], 10_000) == [["a", "b", "c", "d"]]


def test_requests_of_about_one_size_take_turns():
    assert gathered([["a", "b", "c"], ["y", "z"]], 40) == [["a"], ["y"], ["b"], ["z"], ["c"]]


@pytest.mark.parametrize(
    ("slow", "quick"),
    [
        (["!" * 2_000_000], ["a"]),
        (["!" * 2_000_000], ["a" * 100_000]),
        (["!" * 200_000], ["a"] * 1000),
        (["!" * 3000], ["a"]),
        (["!"] * 1000, ["a"] * 25),
    ],
    ids=["long text", "shorter text", "many texts", "one batch", "many batches"],
)
def test_requests_that_hold_all_their_threads_hold_up_no_smaller_one(slow, quick):
    may_end = threading.Event()

    def work(texts):
        if texts[0].startswith("!"):
            may_end.wait()
        return [*texts]

    async def call_all():
        queue = RequestQueue(work, 2, 4096)
        held = asyncio.gather(*(queue(slow) for _ in range(5)))
        try:
            assert await asyncio.wait_for(asyncio.create_task(queue(quick)), 60) == quick
        finally:
            may_end.set()
        assert await held == [slow] * 5

    asyncio.run(call_all())


def test_a_request_that_was_given_up_is_scored_no_further():
    engine, scored = Engine(Bundle.open(OLD_BUNDLE), "cpu"), []
    has_begun, is_given_up = threading.Event(), threading.Event()

    def work(texts):
        has_begun.set()
        is_given_up.wait()
        scores = engine.score(texts).tolist()
        scored.extend(texts)
        return scores

    async def call_both():
        queue = RequestQueue(work, 1, 4096)
        first = asyncio.create_task(queue(["first"]))
        await asyncio.to_thread(has_begun.wait)
        first.cancel()
        is_given_up.set()
        await queue(["second"])

    asyncio.run(call_both())
    assert scored == ["second"]
