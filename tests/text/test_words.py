import pytest

from lucid.text.words import is_english, stem, words


def test_words_are_folded_and_stop_words_left_out():
    assert words("The ＮＡＳ is in the Büro") == ["nas", "büro"]


def test_an_acronym_is_no_stop_word():
    assert words("Under the MIT licence, says IT") == ["mit", "licence", "says", "it"]


def test_unspaced_scripts_give_pairs_of_characters():
    assert words("用Redis缓存数据") == ["用", "redis", "缓存", "存数", "数据"]


def test_vowel_signs_stay_in_their_word():
    assert words("हिन्दी भाषा") == ["हिन्दी", "भाषा"]


@pytest.mark.parametrize(
    "forms", ["note notes noted noting", "run runs running", "copy copies copied", "use uses using"]
)
def test_forms_of_a_word_share_a_stem(forms):
    assert len({stem(form) for form in forms.split()}) == 1


@pytest.mark.parametrize("pair", ["note not", "plane plan", "wine winning", "xii xiii"])
def test_different_words_keep_different_stems(pair):
    assert len({stem(word) for word in pair.split()}) == 2


def test_english_is_told_from_other_languages():
    assert is_english(
        "Backups go to the NAS at 21 °C, said the café's long-standing owner in a note"
    )
    assert not is_english("Die Rechnung ist mit der Post zu senden")
    assert not is_english("Backups 每天 run")
