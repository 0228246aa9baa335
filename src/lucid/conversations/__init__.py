"""Which conversation taught a fact, from the agents' own transcripts.

`service` is the way in. `index` keeps a masked copy of what the adapters read, `attribution` picks
the write behind a fact or a change, and `erasures` keeps forgotten text out of the index. All of it
is for the person alone: nothing here may reach git or a harness.
"""
