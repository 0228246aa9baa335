"""An index that is made from an earlier one weighs terms as one that is made anew."""

from hypothesis import given
from hypothesis import strategies as st

from lucid.judge.documents import document
from lucid.judge.neighbours import TermIndex

TEXTS = ("Kettle is blue", "Kettle is red", "Red door", "Blue door, red kettle")
DOCUMENTS = st.lists(st.sampled_from(TEXTS).map(lambda text: document(text, ())), max_size=9)


@given(DOCUMENTS, DOCUMENTS)
def test_an_earlier_index_changes_no_weight(earlier, documents):
    anew, updated = TermIndex(documents), TermIndex(documents, TermIndex(earlier))
    for term in document(TEXTS[-1], ()).terms:
        assert updated.weights[term] == anew.weights[term]
