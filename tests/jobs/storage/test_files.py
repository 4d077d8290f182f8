import hashlib
import random

import pytest
from django.core.files.base import ContentFile
from django.core.files.storage import storages

from jobs.storage import list_files, new_file, open_file, remove_files
from jobs.storage.cipher import CHUNK, DamagedFile
from tests.support.providers import s3_bucket


@pytest.fixture(scope="module")
def bucket():
    with s3_bucket() as variables:
        yield variables


@pytest.fixture(params=["disk", "s3"], autouse=True)
def backend(request, settings, tmp_path):
    blobs = settings.STORAGES["blobs"] | {"OPTIONS": {"location": tmp_path}}
    if request.param == "s3":
        variables = request.getfixturevalue("bucket")
        options = {
            "bucket_name": variables["SYNTHWEB_S3_BUCKET"],
            "endpoint_url": variables["SYNTHWEB_S3_ENDPOINT"],
            "access_key": variables["AWS_ACCESS_KEY_ID"],
            "secret_key": variables["AWS_SECRET_ACCESS_KEY"],
            "location": tmp_path.name,
        }
        blobs = {"BACKEND": "storages.backends.s3.S3Storage", "OPTIONS": options}
    settings.STORAGES = settings.STORAGES | {"blobs": blobs}


def store(content, prefix="folder/"):
    kept = []
    with new_file(prefix, kept.append) as stream:
        stream.write(content)
    return kept[0]


def stored_bytes(file):
    with storages["blobs"].open(file.path) as stream:
        return stream.read()


@pytest.mark.parametrize("size", [0, 1, CHUNK, 3 * CHUNK + 5])
def test_a_file_reads_back_whole_or_in_pieces(size):
    content = random.Random(size).randbytes(size)
    file = store(content)
    assert (file.size, file.sha256) == (size, hashlib.sha256(content).hexdigest())
    with open_file(file) as stream:
        assert stream.read(1000) + stream.read() == content


def test_equal_files_are_stored_as_unreadable_and_different_bytes():
    first, second = (stored_bytes(store(b"Ada Lovelace,412\n" * 100)) for _ in range(2))
    assert b"Lovelace" not in first
    assert first != second


@pytest.mark.parametrize(
    "damage",
    [
        lambda sealed: sealed[:-1],
        lambda sealed: sealed[:CHUNK],
        lambda sealed: sealed[:500] + bytes([sealed[500] ^ 1]) + sealed[501:],
        lambda sealed: b"",
        None,
    ],
)
def test_a_file_that_is_cut_altered_or_missing_is_not_read(damage):
    file = store(bytes(2 * CHUNK))
    sealed = stored_bytes(file)
    remove_files([file.path])
    if damage:
        storages["blobs"].save(file.path, ContentFile(damage(sealed)))
    with pytest.raises(DamagedFile), open_file(file) as stream:
        stream.read()


def test_a_write_that_fails_leaves_nothing():
    with pytest.raises(ZeroDivisionError), new_file("folder/", pytest.fail) as stream:
        stream.write(b"half")
        raise ZeroDivisionError
    assert list_files("folder/") == []


def test_files_are_listed_and_removed_by_prefix():
    first, second = store(b"a", "folder/1.1."), store(b"b", "folder/1.2.")
    assert list_files("folder/1.1.") == [first.path]
    remove_files([first.path, first.path])
    assert list_files("folder/") == [second.path]
