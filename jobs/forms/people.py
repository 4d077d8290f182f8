from typing import Any

from django import forms
from django.contrib.auth.password_validation import validate_password

from synthweb.accounts.models import User

from ..models import Project, ProjectRole

ROLES = {
    ProjectRole.STEWARD: "Steward: uploads data, runs syntheses, approves and releases",
    ProjectRole.REVIEWER: "Reviewer: sees the data and the evidence, and approves or rejects",
    ProjectRole.RESEARCHER: "Researcher: sees only the approved releases granted to them",
}


def _password(label: str, **options: Any) -> forms.CharField:
    widget = forms.PasswordInput({"autocomplete": "new-password"})
    return forms.CharField(label=label, strip=False, max_length=1000, widget=widget, **options)


class JoinForm(forms.Form):
    """With no `user` it makes the first account, and so asks for an address too."""

    name = forms.CharField(
        label="Your name", max_length=150, help_text="It is recorded with your decisions."
    )
    email = forms.EmailField(max_length=254)
    password1 = _password("Password", help_text="At least 12 characters. A few words work well.")
    password2 = _password("Password again")

    def __init__(self, data: Any, user: User | None) -> None:
        super().__init__(data, initial={"name": user.name, "email": user.email} if user else None)
        self.fields["email"].disabled = user is not None

    def clean_password1(self) -> str:
        password = self.cleaned_data["password1"]
        validate_password(password, User(email=self.cleaned_data.get("email", "")))
        return password

    def clean_password2(self) -> str:
        again = self.cleaned_data["password2"]
        if self.cleaned_data.get("password1", again) != again:
            raise forms.ValidationError("The two passwords are not the same.")
        return again


class ProfileForm(forms.Form):
    name = forms.CharField(label="Your name", max_length=150)
    wants_email = forms.BooleanField(label="Email me about runs and reviews", required=False)


class EmailForm(forms.Form):
    email = forms.EmailField(max_length=254)


class MemberForm(EmailForm):
    role = forms.ChoiceField(choices=ROLES, widget=forms.RadioSelect)


class RoleForm(forms.Form):
    role = forms.ChoiceField(choices=ROLES)


class _ProjectNameForm(forms.Form):
    name = forms.CharField(max_length=120)

    def clean_name(self) -> str:
        name = self.cleaned_data["name"]
        if name != self.initial.get("name") and Project.objects.filter(name=name).exists():
            raise forms.ValidationError("Another project has this name.")
        return name


class NewProjectForm(_ProjectNameForm):
    steward = forms.EmailField(
        label="Its first steward's email",
        max_length=254,
        help_text="It may be your own. Someone who has no account yet is invited.",
    )


class ProjectForm(_ProjectNameForm):
    terms = forms.CharField(
        label="Terms of use",
        max_length=20_000,
        widget=forms.Textarea({"rows": 10}),
        help_text="Researchers accept these before a download, and again whenever they change.",
    )
    needs_second_person = forms.BooleanField(
        label="A second person must approve each run",
        required=False,
        help_text="This applies once the project has two people who may approve. Only an "
        "administrator can change it.",
    )

    def clean_terms(self) -> str:
        # Browsers send CRLF, which would count as a change that everyone must accept again.
        return self.cleaned_data["terms"].replace("\r\n", "\n")
