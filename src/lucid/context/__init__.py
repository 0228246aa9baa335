"""Gathers what a harness gets from a live brain, and withholds what it must not get.

- `builder`: a harness's prompt for a task, with recalled facts and matching skills.
- `redaction`: hides credentials. `skill_files`: serves a skill's files.
- `working_folder`: which harness a session's folder picks, and which projects a brain serves.
"""
