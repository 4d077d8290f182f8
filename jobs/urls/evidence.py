from django.urls import path

from ..views.evidence import analyses, comparison, dashboards, packet, policy, remedies

urlpatterns = [
    path("runs/<uuid:pk>/utility/", dashboards.dashboard, {"kind": "utility"}, name="utility"),
    path("runs/<uuid:pk>/risk/", dashboards.dashboard, {"kind": "risk"}, name="risk"),
    path("runs/<uuid:pk>/imputation/", dashboards.imputed_values, name="run_imputation"),
    path("runs/<uuid:pk>/alternatives/", dashboards.other_methods, name="alternatives"),
    path("runs/<uuid:pk>/analyses/", analyses.analyses, name="analyses"),
    path("runs/<uuid:pk>/analyses/fit/", analyses.fit, name="analyses_fit"),
    path(
        "runs/<uuid:pk>/analyses/<uuid:analysis>/remove/", analyses.remove, name="analysis_remove"
    ),
    path("runs/<uuid:pk>/remedies/", remedies.remedies, name="remedies"),
    path("runs/<uuid:pk>/remedies/apply/", remedies.apply, name="remedy_apply"),
    path("runs/<uuid:pk>/board-packet/", packet.board_packet, name="board_packet"),
    path("datasets/<uuid:pk>/compare/", comparison.compare, name="compare"),
    path("policy/", policy.policy, name="policy"),
    path("policy/<int:number>/", policy.policy, name="policy_version"),
]
