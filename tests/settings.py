"""The product's settings, on a data directory of their own and nothing from the user's shell."""

import atexit
import os
import shutil
import tempfile

from synthweb.home import create_data_dir
from tests.support.shell import clean_environment

_clean = clean_environment()
os.environ.clear()
os.environ.update(_clean)
# `make test-servers` sets these.
for _name in ("DATABASE_URL", "REDIS_URL"):
    if _url := os.environ.get(f"TEST_{_name}"):
        os.environ[_name] = _url
os.environ["SYNTHWEB_DATA_DIR"] = tempfile.mkdtemp(prefix="synthweb-tests-")
os.environ.update(OPENBLAS_NUM_THREADS="1", OMP_NUM_THREADS="1")
atexit.register(shutil.rmtree, os.environ["SYNTHWEB_DATA_DIR"], ignore_errors=True)
create_data_dir()

from synthweb.settings import *  # noqa: E402, F403
from synthweb.settings import DATA_DIR, DATABASES  # noqa: E402

PASSWORD_HASHERS = ["django.contrib.auth.hashers.MD5PasswordHasher"]
if "DATABASE_URL" not in os.environ:
    # A file, so that threads contend for it as they do in use.
    DATABASES["default"]["TEST"] = {"NAME": str(DATA_DIR / "test.sqlite3")}
