"""A picture's bytes are no password, and a credential written inside one is still found."""

import random

import pytest

from lucid.model import Blob
from lucid.text.credentials import scanned_text, secrets_in


@pytest.mark.parametrize("seed", range(3))
def test_compressed_bytes_hold_no_credential(seed):
    assert not secrets_in(Blob.of(random.Random(seed).randbytes(1_000_000)), {})


@pytest.mark.parametrize("line", ["password: Heron2210", "pwd=Heron2210"])
def test_a_credential_inside_a_binary_file_is_found(line):
    noise = random.Random(0).randbytes(50_000)
    blob = Blob.of(noise + f"\n{line}\n".encode() + noise)
    (secret,) = secrets_in(blob, {})
    assert scanned_text(blob)[secret.start : secret.end] == secret.value == "Heron2210"
