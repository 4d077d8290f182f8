"""People, projects, the audit log and retention."""

from django.urls import path

from ..views import audit, invitations, people, projects, retention

urlpatterns = [
    path("", projects.home, name="home"),
    path("invitation/<token>/", invitations.join, name="invitation"),
    path("account/", people.account, name="account"),
    path("people/", people.everyone, name="people"),
    path("people/<int:pk>/<slug:change>/", people.change_person, name="person_change"),
    path("projects/", projects.index, name="projects"),
    path("projects/new/", projects.new_project, name="project_new"),
    path("projects/<uuid:pk>/", projects.project, name="project"),
    path("projects/<uuid:pk>/settings/", projects.project_settings, name="project_settings"),
    path("projects/<uuid:pk>/people/", projects.project_people, name="project_people"),
    path("members/<uuid:pk>/role/", projects.change_member, name="member_change"),
    path("members/<uuid:pk>/remove/", projects.remove_member, name="member_remove"),
    path("members/<uuid:pk>/invite/", projects.invite_member_again, name="member_invite"),
    path("audit/", audit.log, name="audit"),
    path("audit/export/", audit.export, name="audit_export"),
    path("audit/verify/", audit.verify, name="audit_verify"),
    path("projects/<uuid:pk>/audit/", audit.log, name="project_audit"),
    path("projects/<uuid:pk>/audit/export/", audit.export, name="project_audit_export"),
    path("datasets/<uuid:pk>/retention/", retention.dataset_retention, name="dataset_retention"),
    path("projects/<uuid:pk>/certificates/", retention.certificates, name="project_certificates"),
    path("certificates/<uuid:pk>/", retention.certificate, name="certificate"),
]
