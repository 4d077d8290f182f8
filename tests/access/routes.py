"""Who may use each URL. A URL that is not here fails the tests.

A line gives the URL's name, who may GET it, who may POST to it, and its arguments. An argument
that is a function is given the World. POSTs are empty, so a view asks who it is before it reads
a form.
"""

from operator import attrgetter as the

NOBODY = frozenset()
ADMINISTRATOR = frozenset({"administrator"})
STEWARD = frozenset({"steward"})
STAFF = STEWARD | {"reviewer"}
# Granted the release, and has accepted the terms.
RESEARCHER = frozenset({"researcher"})
GRANTED = RESEARCHER | {"researcher yet to accept"}
MEMBERS = STAFF | GRANTED | {"researcher with no grant"}
SIGNED_IN = MEMBERS | ADMINISTRATOR | {"steward elsewhere"}
ANYONE = SIGNED_IN | {"visitor"}

ROUTES = {}


def route(names, get=NOBODY, post=NOBODY, **arguments):
    ROUTES.update(dict.fromkeys(names.split(), (get, post, arguments)))


project, dataset, run, release = (the(f"{n}.pk") for n in ("project", "dataset", "run", "release"))
configuration, job, built = the("run.configuration_id"), the("run.job_id"), the("built.pk")

# Signing in
route("account_login account_logout account_reset_password mfa_authenticate", ANYONE, ANYONE)
route("account_inactive account_reset_password_done socialaccount_login_cancelled", ANYONE)
route("account_reset_password_from_key_done", ANYONE)
route("account_reset_password_from_key", ANYONE, ANYONE, uidb36="1", key="wrong")
route("invitation", ANYONE, ANYONE, token=the("token"))
# With no provider there are no such pages.
route("openid_connect_login openid_connect_callback", provider_id="agency")

# A person's own account
route("home projects queue", SIGNED_IN)
route("account account_change_password account_set_password mfa_index", SIGNED_IN, SIGNED_IN)
route("account_reauthenticate mfa_reauthenticate mfa_activate_totp", SIGNED_IN, SIGNED_IN)
route("mfa_generate_recovery_codes", SIGNED_IN, SIGNED_IN)
# Nobody here has an authenticator.
route("mfa_deactivate_totp mfa_view_recovery_codes mfa_download_recovery_codes")

# Administration
route("people project_new", ADMINISTRATOR, ADMINISTRATOR)
route("person_change", post=ADMINISTRATOR, pk=the("invited.user_id"), change="turn_off")
route("audit audit_export", ADMINISTRATOR)
route("audit_verify", post=ADMINISTRATOR)

# A project's people and records
route("project", MEMBERS | ADMINISTRATOR, pk=project)
route("project_people project_settings", STAFF | ADMINISTRATOR, STEWARD | ADMINISTRATOR, pk=project)
route(
    "member_change member_remove member_invite", post=STEWARD | ADMINISTRATOR, pk=the("invited.pk")
)
route("project_audit project_audit_export project_certificates", STAFF | ADMINISTRATOR, pk=project)
route("certificate", STAFF | ADMINISTRATOR, pk=the("certificate.pk"))

# Datasets
route("datasets", STAFF, pk=project)
route("upload recipe_new", STEWARD, STEWARD, pk=project)
route("sample recipe_replay_file", post=STEWARD, pk=project)
route("dataset dataset_preflight dataset_runs compare", STAFF, pk=dataset)
route("dataset_reading dataset_retention", STAFF, STEWARD, pk=dataset)
route("dataset_column", STAFF, STEWARD, pk=dataset, position=4)
route("dataset_answer", post=STEWARD, pk=dataset)

# Recipes
route("recipe recipe_download", STAFF, pk=built)
route("recipe_replay", STEWARD, STEWARD, pk=built)
route("recipe_rebuild", post=STEWARD, pk=built)
route("step_add", STEWARD, STEWARD, pk=built, kind="rename")
route("step_edit", STEWARD, STEWARD, pk=built, number=1)
route("step_remove step_raise", post=STEWARD, pk=built, number=2)

# Configurations and runs
route("configure configuration_import", STEWARD, STEWARD, pk=dataset)
route("configuration", STEWARD, STEWARD, pk=configuration)
route("configuration_export preflight", STAFF, pk=configuration)
route("configuration_clone run_start", post=STEWARD, pk=configuration)
route("runs", STAFF, pk=project)
route("run run_method run_imputation run_export", STAFF, pk=run)
route("job_progress", STAFF, pk=job)
route("job_cancel job_resume", post=STEWARD, pk=job)

# Evidence
route("utility risk alternatives remedies board_packet", STAFF, pk=run)
route("over_time synthesisers", STAFF, pk=run)
route("synthesisers_run", post=STEWARD, pk=run)
route("analyses", STAFF, STEWARD, pk=run)
route("analyses_fit remedy_apply", post=STEWARD, pk=run)
route("analysis_remove", post=STEWARD, pk=run, analysis=the("analysis.pk"))
route("policy", STAFF | ADMINISTRATOR | {"steward elsewhere"}, ADMINISTRATOR)
route("policy_version", STAFF | ADMINISTRATOR | {"steward elsewhere"}, ADMINISTRATOR, number=1)

# Privacy, and the researchers' portal
population, query, preview = the("dataset.population_id"), the("query.pk"), the("preview.pk")
route("ledgers", STAFF, pk=project)
route("ledger", STAFF, STEWARD, pk=population)
route("allowance", post=STEWARD, pk=population)
route("release_activity", STAFF, pk=release)
route("privacy_preview_new", STEWARD, STEWARD, pk=release)
route("privacy_preview", STAFF, pk=preview)
route("check_review", post=STEWARD, pk=query)
route("portal", SIGNED_IN)
route("tokens", SIGNED_IN, SIGNED_IN)
route("token_revoke", post=RESEARCHER, pk=the("api_token.pk"))
route("portal_release", STAFF | RESEARCHER, STAFF | RESEARCHER, pk=release)
route("feedback", post=STAFF | RESEARCHER, pk=release)
route("analysis", STAFF | RESEARCHER, STAFF | RESEARCHER, pk=query)
route("query_poll", STAFF | RESEARCHER, pk=query)
# These take a token, and no session.
route("api_releases")
route("api_release api_analyses api_feedback", pk=release)
route("api_query api_checks", pk=query)

# Reviews and releases
route("review", STAFF, STAFF, pk=run)
route("review_request comment", post=STAFF, pk=run)
route("releases", STAFF, pk=project)
route("release", STAFF | GRANTED, pk=release)
route("download", STAFF | RESEARCHER, pk=release)
route("release_terms", post=STAFF | GRANTED, pk=release)
route("release_grant release_revoke", post=STEWARD, pk=release)
route("release_supersede release_withdraw", post=STAFF, pk=release)
