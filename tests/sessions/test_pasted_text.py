"""What someone else wrote is not taken for the user's own words."""

import pytest

from lucid.sessions.extraction import durable_facts


@pytest.mark.parametrize(
    "opening",
    [
        "---------- Forwarded message ---------\nFrom: Mira\n",
        "-----Original Message-----",
        "-------- Weitergeleitete Nachricht --------",
        "________________________________",
        "From: Mira <mira@example.org>\nTo: me",
        "**From:** Mira",
        "Subject: the move",
        "Fwd: the move",
        "发件人：米拉",
        "Dear Tom,",
        "[09:14] Mira: morning",
        "[3/4/27, 09:14:02] Mira: morning",
        "03/04/2027, 09:14 - Mira: morning",
        "Mira Holt  9:14 AM",
        "Mira: morning\nTom: hello\nMira: some news.",
    ],
)
def test_only_what_comes_before_a_mail_or_a_chat_log_is_kept(opening):
    turn = f"I prefer short replies.\n{opening}\nI live in Tromsø. Never call before noon."
    assert [fact.text for fact in durable_facts([turn])] == ["I prefer short replies."]


@pytest.mark.parametrize(
    "opening", ["From now on, reply in French.", "Remember: tea at 4.\nRemember: bins on Monday."]
)
def test_the_users_own_lines_end_nothing(opening):
    assert durable_facts([f"{opening}\nI live in Tromsø."])[-1].text == "I live in Tromsø."
