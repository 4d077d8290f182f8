"""What the application is made of."""

from importlib.metadata import distribution
from pathlib import Path
from zoneinfo import available_timezones

from ..home import data_dir
from . import environment

DATA_DIR = data_dir()

# A wheel carries templates and static files inside the package; a checkout has them beside it.
_package = Path(__file__).resolve().parents[1]
_assets = _package if (_package / "templates").is_dir() else _package.parent

INSTALLED_APPS = [
    "jobs",
    "synthweb.accounts",
    "django.contrib.auth",
    "django.contrib.contenttypes",
    "django.contrib.messages",
    "django.contrib.sessions",
    "django.contrib.staticfiles",
    "django.forms",
    "django_htmx",
    "allauth",
    "allauth.account",
    "allauth.mfa",
    "allauth.socialaccount",
    "allauth.socialaccount.providers.openid_connect",
]

MIDDLEWARE = [
    "synthweb.health.answer_probes",
    "django.middleware.security.SecurityMiddleware",
    "whitenoise.middleware.WhiteNoiseMiddleware",
    "synthweb.middleware.log_requests",
    "synthweb.middleware.protect_pages",
    "django.contrib.sessions.middleware.SessionMiddleware",
    "django.middleware.common.CommonMiddleware",
    "django.middleware.csrf.CsrfViewMiddleware",
    "django.contrib.auth.middleware.AuthenticationMiddleware",
    "django.contrib.messages.middleware.MessageMiddleware",
    "django.middleware.clickjacking.XFrameOptionsMiddleware",
    "allauth.account.middleware.AccountMiddleware",
    "synthweb.accounts.middleware.sign_out_when_idle",
    "synthweb.accounts.middleware.SignInRequired",
    "jobs.views.errors.ExplainRefusals",
]

ROOT_URLCONF = "synthweb.urls"
DEFAULT_AUTO_FIELD = "django.db.models.BigAutoField"
FORM_RENDERER = "synthweb.forms.Renderer"
TEMPLATES = [
    {
        "BACKEND": "django.template.backends.django.DjangoTemplates",
        "DIRS": [_assets / "templates"],
        "APP_DIRS": True,
        "OPTIONS": {
            "builtins": ["django.templatetags.static", "jobs.templatetags.components"],
            "context_processors": [
                "django.template.context_processors.request",
                "django.contrib.auth.context_processors.auth",
                "django.contrib.messages.context_processors.messages",
            ],
        },
    }
]

STATIC_URL = "/static/"
STATICFILES_DIRS = [
    _assets / "static",
    ("plotly", str(distribution("plotly").locate_file("plotly/package_data"))),
]
WHITENOISE_USE_FINDERS = True

LANGUAGE_CODE = "en-gb"
USE_I18N = False
TIME_ZONE = "UTC"
if environment.text("SYNTHWEB_TIME_ZONE"):
    TIME_ZONE = environment.choice(
        "SYNTHWEB_TIME_ZONE", available_timezones(), "", "America/New_York"
    )

UPLOAD_LIMIT_BYTES = environment.number("SYNTHWEB_UPLOAD_LIMIT_MB", 4096) * 2**20
FILE_UPLOAD_HANDLERS = ["jobs.storage.uploads.EncryptingUploadHandler"]
# The configure page has a dozen fields for each of up to 2,000 columns.
DATA_UPLOAD_MAX_NUMBER_FIELDS = 100_000
DATA_UPLOAD_MAX_MEMORY_SIZE = 16 * 2**20

_level = environment.choice(
    "SYNTHWEB_LOG_LEVEL",
    ("DEBUG", "INFO", "WARNING", "ERROR"),
    "INFO" if environment.text("SYNTHWEB_URL") else "WARNING",
    "INFO or WARNING",
)
LOGGING = {
    "version": 1,
    "disable_existing_loggers": False,
    "formatters": {"json": {"()": "synthweb.logs.JsonFormatter"}},
    "handlers": {"stderr": {"class": "logging.StreamHandler", "formatter": "json"}},
    "root": {"handlers": ["stderr"], "level": "WARNING"},
    "loggers": {
        "django": {"handlers": [], "level": "WARNING"},
        "django.request": {"level": "ERROR"},
        "synthweb": {"level": _level},
    },
}
