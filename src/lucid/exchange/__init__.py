"""Import and export of facts and skills.

`service` is the entry point. `sources` reads another memory into a `parcel`, `importer` plans what
of it the brain takes, and `exporter` writes facts and skills out. `records` is the JSON format
(Lucid's and mem0's), and `skill_folders` the layout of skills that other agents read.
"""
