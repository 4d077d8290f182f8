"""Uploads are encrypted as they arrive, so that no plain copy ever touches a disk."""

from typing import Any

from django.conf import settings
from django.core.exceptions import RequestDataTooBig
from django.core.files.uploadedfile import UploadedFile
from django.core.files.uploadhandler import FileUploadHandler, StopUpload

from .cipher import CHUNK, Encrypting, decrypting
from .files import scratch_file

# Room for the form's other fields, so that a file of exactly the limit gets through.
FORM_BYTES = 2**20


class EncryptingUploadHandler(FileUploadHandler):
    """Its files can be read once, from the start."""

    chunk_size = CHUNK

    def handle_raw_input(
        self, input_data: Any, META: Any, content_length: int, boundary: str, encoding: Any = None
    ) -> None:
        if content_length > settings.UPLOAD_LIMIT_BYTES + FORM_BYTES:
            raise RequestDataTooBig

    def new_file(self, *args: Any, **kwargs: Any) -> None:
        if not (self.request and self.request.user.is_authenticated):
            raise StopUpload(connection_reset=True)
        super().new_file(*args, **kwargs)
        self.file = scratch_file()
        self.stream = Encrypting(self.file)

    def receive_data_chunk(self, raw_data: bytes, start: int) -> None:
        self.stream.write(raw_data)

    def file_complete(self, file_size: int) -> UploadedFile:
        self.stream.finish()
        self.file.seek(0)
        return UploadedFile(decrypting(self.file, self.stream.key), self.file_name, size=file_size)
