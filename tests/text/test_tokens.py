import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from lucid.text.tokens import stems, tokens


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("Running the tests", "runs a test"),
        ("отчёты клиентов", "отчёт клиента"),
        ("at 9 pm", "21:00"),
        ("three days", "72h"),
        ("$1,200", "1200 dollars"),
        ("**ＧＰＵ** ✅", "GPU"),
        ("doesn’t sync", "does not sync"),
    ],
)
def test_two_spellings_give_the_same_stems(one, other):
    assert stems(one) == stems(other) != []


@pytest.mark.parametrize(
    ("one", "other"),
    [("news", "new"), ("v1.2", "v1.3"), ("non-profit", "profit"), ("má", "mã"), ("IT", "it")],
)
def test_different_words_stay_apart(one, other):
    assert not set(stems(one)) & set(stems(other))


def test_unspaced_scripts_give_pairs_of_characters():
    assert stems("用Redis做缓存") == ["用", "redi", "做缓", "缓存"]


def test_a_path_is_one_token_with_its_words_as_parts():
    (token,) = tokens("`~/notes/daily_logs.md`.")
    assert (token.kind, token.key) == ("path", "~/notes/daily_logs.md")
    assert token.parts == ("note", "daili", "log", "md")


@settings(max_examples=300, derandomize=True, deadline=None)
@given(st.text(st.characters()))
def test_any_text_gives_tokens_with_keys(text):
    assert all(token.key for token in tokens(text))
