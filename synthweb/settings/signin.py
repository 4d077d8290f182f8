"""Accounts, by django-allauth. Nobody signs up: people are invited."""

from . import environment

AUTH_USER_MODEL = "accounts.User"
AUTHENTICATION_BACKENDS = ["allauth.account.auth_backends.AuthenticationBackend"]
_validation = "django.contrib.auth.password_validation"
AUTH_PASSWORD_VALIDATORS = [
    {"NAME": f"{_validation}.MinimumLengthValidator", "OPTIONS": {"min_length": 12}},
    {"NAME": f"{_validation}.CommonPasswordValidator"},
    {"NAME": f"{_validation}.NumericPasswordValidator"},
    {"NAME": f"{_validation}.UserAttributeSimilarityValidator"},
]
LOGIN_URL = "account_login"
LOGIN_REDIRECT_URL = "home"
PASSWORD_RESET_TIMEOUT = 24 * 3600
IDLE_SECONDS = 60 * environment.number("SYNTHWEB_IDLE_MINUTES", 30)
REQUIRE_MFA = environment.flag("SYNTHWEB_REQUIRE_MFA")

ACCOUNT_ADAPTER = "synthweb.accounts.adapters.AccountAdapter"
ACCOUNT_FORMS = {"login": "synthweb.accounts.forms.SignInForm"}
ACCOUNT_LOGIN_METHODS = {"email"}
ACCOUNT_SIGNUP_FIELDS = ["email*", "password1*", "password2*"]
ACCOUNT_USER_MODEL_USERNAME_FIELD = None
ACCOUNT_EMAIL_VERIFICATION = "none"
ACCOUNT_EMAIL_UNKNOWN_ACCOUNTS = False
ACCOUNT_EMAIL_SUBJECT_PREFIX = "[synthweb] "
ACCOUNT_REAUTHENTICATION_METHODS = ["password", "mfa"]
ACCOUNT_SESSION_REMEMBER = False
ACCOUNT_LOGOUT_REDIRECT_URL = "account_login"
# An office shares one address, so the tight limit is the one on failures for each account.
ACCOUNT_RATE_LIMITS = {"login": "300/m/ip", "login_failed": "30/m/ip,5/5m/key"}

MFA_ADAPTER = "synthweb.accounts.adapters.MfaAdapter"
MFA_SUPPORTED_TYPES = ["totp", "recovery_codes"]
MFA_TOTP_ISSUER = "synthweb"
MFA_TOTP_TOLERANCE = 1

OIDC_ISSUER = environment.url(
    "SYNTHWEB_OIDC_ISSUER", ("https", "http"), "https://login.example.gov"
)
OIDC_CLIENT_ID = environment.text("SYNTHWEB_OIDC_CLIENT_ID")
OIDC_CLIENT_SECRET = environment.text("SYNTHWEB_OIDC_CLIENT_SECRET")
OIDC_NAME = environment.text("SYNTHWEB_OIDC_NAME", "your agency account")
OIDC_TRUST_EMAIL = environment.flag("SYNTHWEB_OIDC_TRUST_EMAIL")
SOCIALACCOUNT_ADAPTER = "synthweb.accounts.sso.SingleSignOnAdapter"
_provider = {
    "provider_id": "agency",
    "name": OIDC_NAME,
    "client_id": OIDC_CLIENT_ID,
    "secret": OIDC_CLIENT_SECRET,
    "settings": {"server_url": OIDC_ISSUER},
}
SOCIALACCOUNT_PROVIDERS = {
    "openid_connect": {"OAUTH_PKCE_ENABLED": True, "APPS": [_provider] if OIDC_ISSUER else []}
}
