from django.urls import path

from ..views import datasets, preflight, readings, recipes

urlpatterns = [
    path("datasets/<uuid:pk>/", datasets.profile, name="dataset"),
    path("datasets/<uuid:pk>/columns/<int:position>/", datasets.column, name="dataset_column"),
    path("datasets/<uuid:pk>/reading/", readings.reading, name="dataset_reading"),
    path("datasets/<uuid:pk>/answers/", readings.answer, name="dataset_answer"),
    path("datasets/<uuid:pk>/preflight/", preflight.of_dataset, name="dataset_preflight"),
    path("configurations/<uuid:pk>/preflight/", preflight.of_configuration, name="preflight"),
    path("projects/<uuid:pk>/recipes/new/", recipes.new, name="recipe_new"),
    path("projects/<uuid:pk>/recipes/replay/", recipes.replay_file, name="recipe_replay_file"),
    path("datasets/<uuid:pk>/recipe/", recipes.show, name="recipe"),
    path("datasets/<uuid:pk>/recipe/download/", recipes.download, name="recipe_download"),
    path("datasets/<uuid:pk>/recipe/replay/", recipes.replay, name="recipe_replay"),
    path("datasets/<uuid:pk>/recipe/rebuild/", recipes.rebuild, name="recipe_rebuild"),
    path("datasets/<uuid:pk>/recipe/add/<slug:kind>/", recipes.add_step, name="step_add"),
    path("datasets/<uuid:pk>/recipe/<int:number>/", recipes.edit_step, name="step_edit"),
    path("datasets/<uuid:pk>/recipe/<int:number>/remove/", recipes.remove_step, name="step_remove"),
    path("datasets/<uuid:pk>/recipe/<int:number>/raise/", recipes.raise_step, name="step_raise"),
]
