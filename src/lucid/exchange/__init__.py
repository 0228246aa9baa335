"""Import and export of facts and skills.

`service` is the entry point. `sources` reads another memory into a `parcel`, `selection` takes one
person's whole share of it, `importer` plans what of that the brain takes, and `exporter` writes
facts and skills out. `records` is the JSON format (Lucid's and mem0's), `hindsight` and `zep` read
those services' records and their `server`, and `skill_folders` is the layout of skills.
"""
