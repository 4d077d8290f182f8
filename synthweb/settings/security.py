"""Secrets, hosts, cookies and headers."""

from urllib.parse import urlsplit

from ..home import read_secret
from . import environment

DEBUG = False
SECRET_KEY = read_secret("SYNTHWEB_SECRET_KEY")
# The first key encrypts; the others are still read, until `rotate_keys` has run.
ENCRYPTION_KEYS = read_secret("SYNTHWEB_ENCRYPTION_KEYS").replace(",", " ").split()

# The address that people type. Without one the application is for this machine alone.
PUBLIC_URL = environment.url("SYNTHWEB_URL", ("https", "http"), "https://synthweb.example.gov")
PUBLIC_URL = PUBLIC_URL.rstrip("/")
LOOPBACK_HOSTS = ["127.0.0.1", "localhost", "[::1]"]
ALLOWED_HOSTS = [urlsplit(PUBLIC_URL).hostname or ""] if PUBLIC_URL else LOOPBACK_HOSTS

BEHIND_TLS_PROXY = PUBLIC_URL.startswith("https:")
if BEHIND_TLS_PROXY:
    SECURE_PROXY_SSL_HEADER = ("HTTP_X_FORWARDED_PROTO", "https")
    SECURE_SSL_REDIRECT = SESSION_COOKIE_SECURE = CSRF_COOKIE_SECURE = True
    SECURE_HSTS_SECONDS = 365 * 24 * 3600
    SECURE_HSTS_INCLUDE_SUBDOMAINS = SECURE_HSTS_PRELOAD = True
    CSRF_TRUSTED_ORIGINS = [PUBLIC_URL]
    ALLAUTH_TRUSTED_PROXY_COUNT = environment.number("SYNTHWEB_PROXY_COUNT", 1)

SESSION_COOKIE_NAME = "synthweb_session"
SESSION_COOKIE_AGE = 12 * 3600
SESSION_EXPIRE_AT_BROWSER_CLOSE = True
CSRF_COOKIE_NAME = "synthweb_csrf"
CSRF_COOKIE_HTTPONLY = True
CSRF_FAILURE_VIEW = "jobs.views.errors.stale_form"

CONTENT_SECURITY_POLICY = {
    "default-src": "'none'",
    "script-src": "'self'",
    # The hash is of the empty string: Plotly adds an empty <style> and fills it by script.
    "style-src": "'self' 'sha256-47DEQpj8HBSa+/TImW+5JCeuQeRkm5NMpJWZG3hSuFU='",
    "img-src": "'self' data: blob:",
    "font-src": "'self'",
    "connect-src": "'self'",
    "form-action": "'self'",
    "base-uri": "'none'",
    "frame-ancestors": "'none'",
}
if _issuer := environment.text("SYNTHWEB_OIDC_ISSUER"):
    # Browsers apply form-action to each redirect, and a provider may hand on to another.
    CONTENT_SECURITY_POLICY["form-action"] += f" https: {urlsplit(_issuer).netloc}"
