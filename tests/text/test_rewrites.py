import pytest
from hypothesis import given
from hypothesis import strategies as st

from lucid.text.rewrites import Difference, RemainingTexts, compare


@pytest.mark.parametrize(
    ("old", "new"),
    [
        (
            "The backup runs every night at 9 pm and takes 30 minutes.",
            "Backup: nightly 21:00, 30min",
        ),
        ("Please don't use emoji in replies.", "No emoji in replies"),
        ("Logs are kept for three days in `/var/log/shop/`.", "Logs: /var/log/shop, kept 3 days"),
        ("If the build fails, clear the cache.", "Build fails → clear cache"),
        ("Steps: 1) tag the release 2) push the tag", "Tag the release, push the tag"),
        ("Works with Go, Rust and Zig on ports 80 and 443", "Go/Rust/Zig; ports 80/443"),
        ("不要在周五部署，备份保留30天。", "周五禁止部署；备份保留30天"),
    ],
)
def test_a_careful_rewrite_loses_and_invents_nothing(old, new):
    assert compare([old], [new]) == Difference()


@pytest.mark.parametrize(
    ("old", "new", "lost"),
    [
        (
            "The proxy is at 192.0.2.7:3128, behind the VPN",
            "Proxy: behind the VPN",
            "192.0.2.7:3128",
        ),
        ("Never push to main", "Push to main", "Never push to main"),
        ("Never push to main; never skip review", "Push to main; never skip review", "Never push"),
        ("Refund only after a receipt", "Refund after a receipt", "only"),
        ("Restart the pump if the tank is empty", "Restart the pump; the tank is empty", "if"),
        ("Invoices go to Marta and Piet", "Invoices go to Marta", "Piet"),
        ("Likes tea. Cycles to work in summer.", "Likes tea", "Cycles to work"),
        ("web uses 8080, admin uses 9090", "web 9090, admin 8080", "↔"),
        ("Use the shared printer", "Do not use the shared printer", "adds: not"),
        ("部署前不要跳过测试", "部署前跳过测试", "不要"),
    ],
)
def test_what_a_rewrite_drops_or_turns_round_is_named(old, new, lost):
    assert [item for item in compare([old], [new]).lost if lost in item]


@pytest.mark.parametrize(
    ("old", "new"),
    [("5 MB", "5 GB"), ("+30%", "-30%"), ("/srv/data", "/srv/data2"), ("v1.2.3", "v1.2.4")],
)
def test_an_altered_value_is_both_lost_and_invented(old, new):
    difference = compare([f"The setting is {old} here"], [f"The setting is {new} here"])
    assert (difference.lost, difference.invented) == ((old,), (new,))


def test_another_fact_makes_up_for_a_path_but_not_for_a_bare_number():
    old = "Exports go to /srv/out and are retried 3 times"
    rest = RemainingTexts([old, "The printer watches /srv/out", "Has 3 cats"])
    assert compare([old], ["Exports go out, and are retried"], rest=rest).lost == ("3",)


@given(st.text(), st.text())
def test_any_text_is_compared_and_none_differs_from_itself(old, new):
    compare([old], [new])
    assert compare([old], [old]) == Difference()
