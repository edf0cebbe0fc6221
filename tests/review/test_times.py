"""Times as platforms and spreadsheets spell them."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from hatefilter.review.times import readings

SPELLINGS = {
    "2024-03-14 21:05 UTC": [
        "2024-03-14T21:05:09Z",
        "2024-03-14T21:05:09.1234567+00:00",
        "2024-03-15T06:05:09+09:00",
        "2024-03-14 21:05:09 UTC",
        "2024-03-14 16:05:09 -0500",
        "1710450309",
        "1710450309.000200",
        "1710450309000",
        "1710450309000000",
        "1710450309000000000",
        "1.710450309E+12",
        "Thu Mar 14 21:05:09 +0000 2024",
        "Fri, 15 Mar 2024 02:35:09 +0530",
        "Thu, 14 Mar 2024 21:05:09 GMT",
        "Thu Mar 14 2024 22:05:09 GMT+0100 (Central European Standard Time)",
        "15.03.2024 00:05:09 UTC+03:00",
    ],
    "2024-03-14 21:05": [
        "2024-03-14 21:05:09",
        "2024/03/14 21:05",
        "3/14/24, 9:05:09\u202fPM",
        "14/03/2024, 21:05",
        "14.03.24, 21:05",
        "14-Mar-24 09:05 PM",
        "March 14th, 2024 at 9:05 p.m.",
        "Mar 14, 2024 9:05:09pm",
        "9:05 PM · Mar 14, 2024",
        "21:05 14 MAR 2024",
        "Thu Mar 14 21:05:09 CET 2024",
        "20240314210509",
        "45365,878576",
    ],
    "2024-03-14 00:05": ["3/14/2024 12:05 AM"],
    "2024-03-14": ["2024-03-14", "2024-3-14", "20240314", "14 March 2024", "14. 3. 2024", "45365"],
}
NO_DATES = ["2 days ago", "09:00:01", "1:02", "March 2024", "Monday", "0", "93", "31/31/2024", "é"]


@pytest.mark.parametrize("meant", SPELLINGS)
def test_each_spelling_gives_the_same_moment(meant):
    read = {written: list(map(str, readings(written))) for written in SPELLINGS[meant]}
    assert read == dict.fromkeys(SPELLINGS[meant], [meant])  # noqa: RUF024


def test_what_is_no_date_is_not_guessed():
    assert not [written for written in NO_DATES if readings(written)]


def test_day_and_month_may_be_either_way_round():
    assert [each.day for each in readings("03/04/2024")] == ["2024-04-03", "2024-03-04"]


@settings(max_examples=200)
@given(st.lists(st.sampled_from([*"0139:/.-+ TZe,٣²", "2024", "9" * 20, "Mar", "pm"])).map("".join))
def test_anything_else_is_a_plausible_date_or_none(written):
    assert all(1980 <= each.at.year < 2100 for each in readings(written))
