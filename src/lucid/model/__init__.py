"""The values that every layer shares. Dates are ISO strings, and None where they are unknown.

Import them from here. `common` has the limits and `LucidError`, and `facts`, `settings`,
`snapshots` and `changes` each build on those before them.
"""

from lucid.model.changes import PROPOSAL_KINDS as PROPOSAL_KINDS
from lucid.model.changes import Author as Author
from lucid.model.changes import Change as Change
from lucid.model.changes import Choice as Choice
from lucid.model.changes import FactEdit as FactEdit
from lucid.model.changes import FileEdit as FileEdit
from lucid.model.changes import Loss as Loss
from lucid.model.changes import MarkEdit as MarkEdit
from lucid.model.changes import Operation as Operation
from lucid.model.changes import Place as Place
from lucid.model.changes import Proposal as Proposal
from lucid.model.changes import Reshape as Reshape
from lucid.model.changes import replacing as replacing
from lucid.model.common import HIDDEN as HIDDEN
from lucid.model.common import MAX_FACT_CHARS as MAX_FACT_CHARS
from lucid.model.common import MAX_REQUEST_BYTES as MAX_REQUEST_BYTES
from lucid.model.common import MAX_SKILL_BYTES as MAX_SKILL_BYTES
from lucid.model.common import MAX_STORE_BYTES as MAX_STORE_BYTES
from lucid.model.common import MAX_TOPIC_CHARS as MAX_TOPIC_CHARS
from lucid.model.common import LucidError as LucidError
from lucid.model.common import as_day as as_day
from lucid.model.common import digest as digest
from lucid.model.common import fresh_id as fresh_id
from lucid.model.common import today as today
from lucid.model.facts import KINDS as KINDS
from lucid.model.facts import Fact as Fact
from lucid.model.facts import Role as Role
from lucid.model.facts import labelled as labelled
from lucid.model.facts import without_annotations as without_annotations
from lucid.model.settings import OWN_LAYOUT as OWN_LAYOUT
from lucid.model.settings import SOONEST_FIRST as SOONEST_FIRST
from lucid.model.settings import DreamSettings as DreamSettings
from lucid.model.settings import Harness as Harness
from lucid.model.settings import IndexSettings as IndexSettings
from lucid.model.settings import Load as Load
from lucid.model.settings import Scope as Scope
from lucid.model.settings import Settings as Settings
from lucid.model.settings import StoreRole as StoreRole
from lucid.model.settings import StoreSpec as StoreSpec
from lucid.model.settings import When as When
from lucid.model.settings import readers_of as readers_of
from lucid.model.settings import soonest as soonest
from lucid.model.snapshots import NOT_SECRET as NOT_SECRET
from lucid.model.snapshots import Blob as Blob
from lucid.model.snapshots import Skill as Skill
from lucid.model.snapshots import Snapshot as Snapshot
from lucid.model.snapshots import Store as Store
from lucid.model.snapshots import breach_mark as breach_mark
from lucid.model.snapshots import breached_ids as breached_ids
from lucid.model.snapshots import not_secret_mark as not_secret_mark
from lucid.model.snapshots import rejection_mark as rejection_mark
from lucid.model.snapshots import tombstone_mark as tombstone_mark
