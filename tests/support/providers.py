"""Local stand-ins for an agency's object store and mail server."""

import logging
from contextlib import contextmanager

from .services import free_port


@contextmanager
def s3_bucket():
    """The variables that select an empty bucket on a server that the test starts."""
    import boto3
    from moto.server import ThreadedMotoServer

    logging.getLogger("werkzeug").setLevel(logging.WARNING)
    server = ThreadedMotoServer("127.0.0.1", free_port(), verbose=False)
    server.start()
    endpoint = "http://{}:{}".format(*server.get_host_and_port())
    credentials = {"aws_access_key_id": "test", "aws_secret_access_key": "test"}
    client = boto3.client("s3", "us-east-1", endpoint_url=endpoint, **credentials)
    client.create_bucket(Bucket="files")
    try:
        yield {
            "SYNTHWEB_S3_BUCKET": "files",
            "SYNTHWEB_S3_ENDPOINT": endpoint,
            "AWS_EC2_METADATA_DISABLED": "true",
            **{name.upper(): value for name, value in credentials.items()},
        }
    finally:
        server.stop()


class Mailbox(list):
    async def handle_DATA(self, server, session, envelope):
        self.append(envelope)
        return "250 OK"


@contextmanager
def mail_server():
    """Its URL, and the messages that it has taken."""
    from aiosmtpd.controller import Controller

    server = Controller(Mailbox(), "127.0.0.1", free_port(), ready_timeout=60)
    server.start()
    try:
        yield f"smtp://127.0.0.1:{server.port}", server.handler
    finally:
        server.stop()
