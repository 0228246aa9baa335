"""Branches, and sync with other machines through a git remote.

`remote` is `lucid sync`: it fetches, merges and pushes, but pushes no credential. `branches`
creates, switches, merges and drops branches. Both use `merge`, which leaves facts to `fact_merge`,
and skills and settings to `file_merge`. `mass_deletion` stops a sync that would spread the loss of
most of a store.
"""
