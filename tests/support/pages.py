"""Reading pages and filling in their forms, as a browser would."""

from bs4 import BeautifulSoup


def parse(response):
    return BeautifulSoup(response.content, "html.parser")


def text_of(response):
    return " ".join(parse(response).get_text(" ").split())


def form_data(response, selector):
    """What a browser would send if the form were left as it is."""
    data = {}
    for control in parse(response).select_one(selector).select("input, select, textarea"):
        if control.name == "select":
            options = control.select("option[selected]")
            if not control.has_attr("multiple"):
                options = options or control.select("option")[:1]
            values = [option["value"] for option in options]
        elif control.name == "textarea":
            values = [control.text.removeprefix("\n")]
        elif control.get("type") in ("checkbox", "radio"):
            values = [control.get("value", "on")] * control.has_attr("checked")
        else:
            values = [control.get("value", "")]
        if control.has_attr("name"):
            data.setdefault(control["name"], []).extend(values)
    return data
