from hypothesis import given
from hypothesis import strategies as st

from lucid.prompt.parts import Section
from lucid.sessions.window import Window, cut_down, size_of_messages


@given(st.text(max_size=300), st.integers(1, 200))
def test_a_cut_text_fits_and_a_short_one_is_untouched(text, limit):
    cut = cut_down(text, limit)
    assert len(cut) <= limit and (cut == text) == (len(text) <= limit)


STEPS = st.lists(st.lists(st.integers(0, 1500), min_size=1, max_size=5), max_size=5)


@given(st.lists(st.tuples(st.integers(1, 400), st.integers(0, 1000), STEPS), max_size=6))
def test_the_window_holds_its_budget_the_question_and_whole_tool_calls(turns):
    window = Window(2000)
    for number, (length, recalled, steps) in enumerate(turns):
        window.open_turn(question := str(number) * length, [Section("Recalled", "r" * recalled)])
        for step, results in enumerate(steps):
            calls = [{"id": f"{number}-{step}-{at}"} for at in range(len(results))]
            window.add({"role": "assistant", "content": None, "tool_calls": calls})
            for size in results:
                call = window.unanswered_call()
                window.add({"role": "tool", "tool_call_id": call, "content": "x" * size})
            messages = window.messages()
            assert size_of_messages(messages) <= 2000
            assert [m for m in messages if m["role"] == "user"][-1]["content"].endswith(question)
            asked = [call["id"] for m in messages for call in m.get("tool_calls", ())]
            assert asked == [m["tool_call_id"] for m in messages if m["role"] == "tool"]
            assert asked[-1] == calls[-1]["id"]
