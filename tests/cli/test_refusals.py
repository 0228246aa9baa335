from tests.support import SECRET_FACT, lucid


def test_the_refusal_of_a_credential_names_the_option_that_overrules_it(make_brain):
    brain = make_brain(MEMORY=["The kiln is gas."])
    for command in (("add",), ("edit", brain.facts[0].id)):
        refused = lucid(brain.root, *command, SECRET_FACT)
        assert refused.returncode == 1 and "--not-a-secret" in refused.stderr
    assert lucid(brain.root, "add", SECRET_FACT, "--not-a-secret").returncode == 0
