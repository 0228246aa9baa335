"""What a write says about itself: who makes it, why, and which rules hold for it."""

from dataclasses import dataclass, replace

from lucid.model import Author

FORGET_ACTION = "forget"  # an erasure
INIT_ACTION = "init"  # the commit that starts a brain
OUTSIDE_ACTION = "outside"  # a commit of what other programs wrote


@dataclass(frozen=True)
class Policy:
    """The rules that hold for one kind of write. Use the named ones below."""

    stamps: bool = True  # new and reworded facts get today's date and the author's name
    checks_limits: bool = True  # a store's limit or a harness's budget can refuse it
    checks_content: bool = True  # so can a credential, or a text that a format cannot hold
    tombstones: bool = True  # a text that the person drops is not wanted back
    always_commits: bool = False  # the commit matters even if nothing changes
    replays: bool = False  # its facts come from history, and must keep the lead-ins they had there
    quotes_lead_ins: bool = (
        True  # a fact that loses its lead-in takes the words; else it is refused
    )


EDIT = Policy()
REPAIR = Policy(checks_limits=False)  # it keeps what is there, in another shape
IMPORT = Policy(stamps=False)
# These bring back what the brain once held, which is not judged again.
RESTORE = Policy(stamps=False, checks_limits=False, checks_content=False, replays=True)
UNDO = replace(RESTORE, tombstones=False, always_commits=True)
# These carry out what was decided on another branch or machine, or by an erasure.
CARRY_OVER = Policy(
    stamps=False, checks_limits=False, tombstones=False, replays=True, quotes_lead_ins=False
)
MERGE = replace(CARRY_OVER, always_commits=True, quotes_lead_ins=True)
# A switch of branches makes no commit, and brings each file as that branch has it.
CHECKOUT = replace(RESTORE, tombstones=False, replays=False)


@dataclass(frozen=True)
class Intent:
    """One write's action, author and policy, and what else goes into its commit."""

    action: str  # a word or two for the log, such as "edit" or "accept merge"
    author: Author | None = None  # None is the person
    policy: Policy = EDIT
    force: bool = False  # the person has said that it wins its conflicts
    confirmed: bool = False  # the person knows that it cannot be undone, or shows private text
    reverts: str = ""  # the commit that it undoes
    merges: str = ""  # a second parent
    date: str = ""  # of the commit, if it is not now
    summary: str = ""  # instead of the usual one; never a fact's text
