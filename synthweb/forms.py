from django.forms.renderers import TemplatesSetting


class Renderer(TemplatesSetting):
    """`{{ form }}` and `{{ form.name.as_field_group }}` draw the product's own fields."""

    form_template_name = "components/form.html"
    field_template_name = "components/field.html"
