"""Branches, and sync with other machines through a git remote.

`remote` is `lucid sync`: it fetches, merges and pushes. `branches` creates, switches, merges and
drops branches. Both use `merge`, which leaves facts to `fact_merge`, and skills and settings to
`file_merge`. Three checks can stop a sync: `outgoing` for a credential, `personal_files` for what a
project's team does not get, and `mass_deletion` for the loss of most of a store.
"""
