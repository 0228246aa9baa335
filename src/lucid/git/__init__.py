"""Every call to git. Nothing here touches a brain's working files or knows what a fact is.

- `runner` starts git processes, and `repository` has the brain's HEAD, log and index.
- `discovery` decides which repository is the brain's, creates one, and writes its ignore rules.
- `commits` writes and parses commits and their trailers, and `revision` reads a commit's files.
- `refs` has branches and remotes, and `network` fetches and pushes.
- `project` reads the repository of someone's project, and `removals` its deletions and renames.
- `loose` stores a large file without starting git.
- For an erasure, `commit_log` reads all of history, `object_writer` writes the new commits, and
  `objects` moves the refs to them and purges the old ones.
"""

# Lucid keeps its repository here when the folder already belongs to another one.
OWN_GIT_DIR = ".lucid/git"
