"""A real PostgreSQL server in a scratch folder, which listens on a Unix socket alone."""

import os
import pwd
import shutil
import subprocess
import tempfile
from pathlib import Path


class Postgres:
    def __init__(self, programs, memory="32MB"):
        self._programs, self._memory = Path(programs), memory
        self.folder = Path(tempfile.mkdtemp(prefix="lucid-pg-", dir="/tmp"))  # a short socket path
        self.url = f"postgresql://lucid@/postgres?host={self.folder}&port=5432"
        self._user = {}
        if os.geteuid() == 0:  # the server refuses to run as root
            nobody = pwd.getpwnam("nobody")
            self._user = {"user": nobody.pw_uid, "group": nobody.pw_gid, "extra_groups": []}
            os.chown(self.folder, nobody.pw_uid, nobody.pw_gid)

    def __enter__(self):
        options = ("--username=lucid", "--auth=trust", "--encoding=UTF8", "--no-locale")
        self._run("initdb", *options, "--no-sync")
        self.start()
        return self

    def __exit__(self, *_):
        self.stop()
        shutil.rmtree(self.folder)

    def _run(self, program, *options):
        command = [self._programs / program, f"--pgdata={self.folder / 'data'}", *options]
        done = subprocess.run(command, cwd=self.folder, capture_output=True, **self._user)
        assert done.returncode == 0, done.stderr.decode()

    def start(self):
        settings = f"-k {self.folder} -p 5432 -c listen_addresses= -c fsync=off"
        settings += f" -c shared_buffers={self._memory}"
        self._run("pg_ctl", "start", "--wait", "--log=log", f"--options={settings}")

    def stop(self):
        self._run("pg_ctl", "stop", "--wait", "--mode=fast")

    @property
    def pid(self):
        return int((self.folder / "data/postmaster.pid").read_text().split()[0])

    def sql(self, statement):
        """Run the statement in psql, and return its lines."""
        options = ("--no-psqlrc", "--tuples-only", "--no-align", "--quiet")
        command = [self._programs / "psql", *options, "--command", statement, self.url]
        done = subprocess.run(command, capture_output=True, text=True)
        assert done.returncode == 0, done.stderr
        return done.stdout.splitlines()
