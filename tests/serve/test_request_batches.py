import asyncio

from hatefilter.serve.gathering import Gatherer


def gathered(requests, batch_size):
    """The answers, and the batches that they were worked out in."""
    batches = []

    def work(texts):
        batches.append(texts)
        return [text.upper() for text in texts]

    async def call_all():
        return await asyncio.gather(*map(Gatherer(work, 1, batch_size), requests))

    answers = asyncio.run(call_all())
    assert answers == [[text.upper() for text in texts] for texts in requests]
    return batches


def test_concurrent_requests_share_a_batch_and_each_gets_its_own_results():
    assert gathered([["a"], [], ["b", "c"], ["d"]], 10_000) == [["a", "b", "c", "d"]]


def test_a_large_request_lets_a_small_one_in_between():
    assert gathered([["a", "b", "c"], ["z"]], 1) == [["a"], ["z"], ["b"], ["c"]]
