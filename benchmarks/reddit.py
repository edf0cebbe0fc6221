"""Comments as records of fifty fields, named and typed as in Reddit's dumps."""

import polars as pl

_NULL = """approved_at_utc approved_by author_flair_background_color author_flair_css_class
author_flair_template_id author_flair_text author_flair_text_color banned_at_utc banned_by
collapsed_reason comment_type distinguished mod_note removal_reason top_awarded_type""".split()
_FALSE = """archived author_patreon_flair author_premium can_gild collapsed edited is_submitter
locked no_follow score_hidden send_replies stickied""".split()
_ZERO = "controversiality downs gilded total_awards_received".split()
_EMPTY = "all_awardings author_flair_richtext awarders treatment_tags".split()


def as_reddit_dump(comments: pl.DataFrame) -> pl.DataFrame:
    """From `id`, `author` and `text`."""
    number = pl.col("id")
    post, forum = number // 40, number % 300
    wide = comments.select(
        "author",
        *(pl.lit(None).alias(name) for name in _NULL),
        *(pl.lit(False).alias(name) for name in _FALSE),
        *(pl.lit(0).alias(name) for name in _ZERO),
        *(pl.lit([], pl.List(pl.String)).alias(name) for name in _EMPTY),
        author_fullname=pl.format("t2_a{}", number % 50_021),
        body="text",
        created_utc=number + 1_700_000_000,
        gildings=pl.struct(gid_1=pl.lit(0)),
        id=pl.format("k{}", number),
        link_id=pl.format("t3_p{}", post),
        parent_id=pl.format("t1_k{}", number // 2),
        permalink=pl.format("/r/forum{}/comments/p{}/a_title_of_a_post/k{}/", forum, post, number),
        retrieved_on=number + 1_700_090_000,
        score=number % 97,
        subreddit=pl.format("forum{}", forum),
        subreddit_id=pl.format("t5_s{}", forum),
        subreddit_name_prefixed=pl.format("r/forum{}", forum),
        subreddit_type=pl.lit("public"),
    )
    return wide.select(sorted(wide.columns))
