import io
import os
import zipfile
from datetime import datetime

from jobs.packages import zip_chunks
from jobs.storage import new_file

MADE = datetime(2026, 5, 1)


def stored(content):
    files = []
    with new_file("test/", files.append) as stream:
        stream.write(content)
    return files[0]


def test_a_large_file_is_sent_in_small_pieces():
    content = os.urandom(8 * 2**20)

    chunks = list(zip_chunks("release", {"data/a.csv": stored(content)}, MADE))

    assert max(map(len, chunks)) < 2**20
    assert zipfile.ZipFile(io.BytesIO(b"".join(chunks))).read("release/data/a.csv") == content


def test_every_download_has_the_same_bytes():
    files = {"README.md": stored(b"Read me."), "empty": stored(b"")}

    first, second = (b"".join(zip_chunks("release", files, MADE)) for _ in range(2))

    assert first == second
    assert zipfile.ZipFile(io.BytesIO(first)).getinfo("release/empty").date_time[:3] == (2026, 5, 1)
