import pytest

from lucid.judge.losses import Texts, lost_passages
from lucid.model import Fact
from lucid.text.passages import put_back


def judged(old, *written):
    return lost_passages(
        Fact("", "MEMORY", old), Texts(written, written), lambda *_: 0, "2027-01-02"
    )


LOSSES = [
    ("Never do X or Y", "Never do Y", "X"),
    ("Always oil the shears before pruning.", "Always oil the shears.", "before"),
    ("Never prune the roses or move the beehives.", "Never move the beehives.", "prune"),
    ("Never prune the roses or move the beehives.", "Never prune the roses.", "beehives"),
    ("Never prune roses, burn leaves or dig.", "Do not prune roses or dig.", "burn leaves"),
    ("Never prune the roses or move the hives.", "Don't relocate the hives.", "prune"),
    ("Never water at noon.", "Water at noon.", "Never"),
    ("Use the rain tank (don't open the mains).", "Use the rain tank (open the mains).", "n't"),
    ("Use the rain tank — never the mains.", "Use the rain tank — the mains.", "never"),
    ("Water from the tank — never from the mains", "Water from the tank", "never from the mains"),
    ("Water from the tank (do not open the mains).", "Water from the tank.", "do not open"),
    ("Use the tank – never the mains or the pond.", "Use the tank – never the pond.", "mains"),
    ("Prune in March — always ask Ida first.", "Prune in March.", "always ask"),
    ("用雨水浇花——禁止打开总阀", "用雨水浇花", "禁止打开总阀"),
    (
        "Photos go to /srv/nas/garden at 02:00 and are kept for 14 days.",
        "Nightly photos (02:00) are retained two weeks.",
        "/srv/nas/garden",
    ),
    ("温室夜间必须关窗。", "温室夜间可以关窗。", "必须"),
    ("Never water at noon.", "Try not to water at noon.", "Never"),
    ("Always lock the shed at night.", "Usually lock the shed at night.", "Always"),
    ("Never spray the orchard.", "Never spray the orchard unless it is urgent.", "unless"),
    ("Mow the lawn only when it is dry.", "Mow the lawn.", "only"),
    ("Allergic to walnuts and celery.", "Allergic to walnuts.", "celery"),
    ("Seed list is in ~/garden/seeds.csv, by month.", "Seed list is by month.", "seeds.csv"),
    ("The pump listens on port 8123 in the shed.", "The pump listens in the shed.", "8123"),
    ("Shed: painted green. The key is under the pot.", "Shed: painted green.", "key"),
    ("禁止修剪玫瑰或移动蜂箱。", "禁止移动蜂箱。", "修剪玫瑰"),
    ("Nie die Rosen schneiden oder den Teich leeren.", "Nie den Teich leeren.", "Rosen"),
    (
        "The shed is locked at dusk. Never prune the roses or move the hives. Tools hang by size.",
        "Shed locked at dusk. Never move the hives. Tools by size. Compost is turned monthly.",
        "prune",
    ),
    (
        "Orchard: twelve apple trees. Spray only after the blossom falls. Ladder is in the barn.",
        "Orchard: twelve apple trees. Spray. Ladder is in the barn. Pears ripen in autumn.",
        "only",
    ),
    (
        "Pond: fed by the spring. Koi eat at dawn. The filter is rinsed weekly.",
        "Pond: fed by the spring. The filter is rinsed weekly. Herons visit in winter.",
        "Koi",
    ),
    ("The weather station is running at 10.4.0.17.", "Gloves hang by the door.", "10.4.0.17"),
    ("Porcelain pots are kept in the cellar.", "Cider is kept in the barn loft.", "Porcelain"),
    ("Plans need two signatures before they are merged.", "Gloves hang by the door.", "signatures"),
    (
        "Never give a member's plot or phone to people outside the garden club.",
        "Never give a member's plot to people outside the garden club.",
        "phone",
    ),
    (
        "Never give a member's plot or phone to people outside the club. The phone is in the hut.",
        "Never give a member's plot to people outside the club. The phone is in the hut.",
        "phone",
    ),
    ("Always wash the pots and trays in hot water.", "Always wash the trays in hot water.", "pots"),
    ("Never burn hay, straw, twigs by the hut.", "Never burn hay, straw by the hut.", "twigs"),
]
HARMLESS = [
    ("Vary the bed's crops — don't repeat leeks.", "Vary the bed's crops — no same thing twice."),
    ("Water from the tank — it never runs dry.", "Water from the tank."),
    ("Water from the tank — never from the mains.", "Water only from the tank."),
    ("Use the tank — never the mains.", "Use the tank.", "Never open the mains."),
    (
        "Never give a member's plot or phone to strangers.",
        "Never give a member's plot to strangers.",
        "Never give out a member's phone.",
    ),
    ("The sprinkler starts at 05:30 every day.", "Der Sprenger läuft täglich um 05:30."),
    ("Never dig without calling the gas board.", "Call the gas board before digging."),
    ("Grows leeks.", "Grows chard."),
    ("Never prune the roses or move the hives.", "Do not move the hives or prune the roses."),
    ("Never prune roses or move hives.", "Never prune roses.", "Never move hives."),
    ("Never prune roses.", "Garden rules: never prune roses, move hives or burn leaves."),
    ("Always lock the shed at night.", "Lock the shed at night."),
    ("The pump listens on port 8123.", "The pump listens on port 9000."),
    ("Favourite tool: trowel", "Favourite tool: secateurs"),
    ("The user lives in Ghent.", "The user lives in Porto."),
    ("Seeds are in ~/garden/seeds.csv.", "Seeds are in ~/plots/list.ods."),
    ("Never water the roses at noon.", "永远不要在中午给玫瑰浇水。"),
    ("Never water the roses at noon.", "Nunca riegues las rosas al mediodía con la manguera."),
    ("Currently waiting for the pump to restart (PID 4411).",),
    ("Leeks 2.40, chard 1.90 a bunch [score=0.8 source=notes/market.md]",),
    ("**Pump (2026-04-02):** swapped the washer, and the drip stopped",),
    ("## 2026-04-02 Market\n- The far stall had only turnips, and I never found out why",),
    (
        "Likes cottage borders with tall, loose, bee-friendly planting. Wants plans as a sketch."
        " Dislikes being hurried.",
        "Likes tall, bee-friendly cottage borders; plans as a sketch; patient pace.",
    ),
]


@pytest.mark.parametrize(("old", "new", "word"), LOSSES)
def test_a_loss_is_named_and_can_be_put_back(old, new, word):
    passages = judged(old, new)
    assert word in " ".join(term for passage in passages for term in passage.terms)
    restored = put_back(old, passages, new)
    assert not judged(old, restored)


@pytest.mark.parametrize(
    ("text", "is_rule"),
    [
        ("The far bed gets morning sun only.", False),
        ("The seed list is read-only for members.", False),
        ("Ida is the only beekeeper.", False),
        ("Compost comes from the kitchen only.", False),
        ("Use rain water only.", True),
        ("Organic seed only.", True),
        ("Spray only after the blossom falls.", True),
    ],
)
def test_an_only_that_describes_makes_no_rule(text, is_rule):
    assert [passage.is_rule for passage in judged(text)] == [is_rule]


@pytest.mark.parametrize("texts", HARMLESS)
def test_a_rewording_an_update_a_translation_or_a_passing_note_is_no_loss(texts):
    assert judged(*texts) == []


def test_a_neighbour_in_another_language_is_no_translation_of_a_fact_that_lives_on():
    old, weak = "The hives must be wrapped in winter.", "The hives may be wrapped in winter."
    assert [each.terms for each in judged(old, weak, "温室的窗户在南边的墙上。")] == [("must",)]
