"""One JSON object a line. An exception's text may quote a cell, so only its place is logged."""

import json
import logging
import traceback
from datetime import UTC, datetime
from typing import Any


def describe(error: BaseException) -> dict[str, Any]:
    frames = traceback.walk_tb(error.__traceback__)
    places = [f"{f.f_globals.get('__name__')}.{f.f_code.co_name}:{line}" for f, line in frames]
    return {"error": type(error).__name__, "trace": places}


class JsonFormatter(logging.Formatter):
    """Adds whatever a call passes as `extra={"facts": {...}}`."""

    def format(self, record: logging.LogRecord) -> str:
        error = record.exc_info[1] if record.exc_info else None
        line = {
            "time": datetime.fromtimestamp(record.created, UTC).isoformat(timespec="milliseconds"),
            "level": record.levelname.lower(),
            "logger": record.name,
            # A library may pass the exception, or a path with a token in it, as an argument.
            "message": str(record.msg) if self._may_quote(record) else record.getMessage(),
            **getattr(record, "facts", {}),
            **(describe(error) if error else {}),
        }
        return json.dumps(line, default=str)

    @staticmethod
    def _may_quote(record: logging.LogRecord) -> bool:
        return bool(record.exc_info) or hasattr(record, "request")
