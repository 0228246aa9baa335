import pytest

from lucid.search.terms import is_telling, term


@pytest.mark.parametrize("word", ["Excel", "wellness", "accessibility"])
def test_a_subject_is_not_taken_for_the_common_word_with_its_stem(word):
    assert is_telling(word)
    assert term(word) not in {term("excellent"), term("well"), term("access")}


def test_the_forms_of_small_talk_name_no_subject():
    assert not is_telling("Excellent, thanks, that helped! Still thinking.")


@pytest.mark.parametrize("forms", ["translate translation", "plan plans planning", "книга книги"])
def test_relatives_share_a_term(forms):
    assert len(set(map(term, forms.split()))) == 1
