- id: lucid-check
  name: lucid check
  description: Check what the project's AI agents are told, and what never reaches them.
  language: python
  entry: lucid check .
  # A commit that deletes a source file can break an instruction file that it does not touch.
  pass_filenames: false
  always_run: true
