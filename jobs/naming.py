"""Short names for a spec, so that a steward who types none can still tell runs apart."""

from synthweb.engine.spec import Design, Spec

SPELLINGS = {
    "cart": "CART",
    "hotdeck": "Hot deck",
    "privbayes": "PrivBayes",
    "mst": "MST",
    "aim": "AIM",
}


def method_name(spec: Spec) -> str:
    method = spec.privacy.method if spec.privacy else spec.method
    return SPELLINGS.get(method, method.capitalize())


def spec_name(spec: Spec) -> str:
    imputations, syntheses = spec.file_counts
    parts = [method_name(spec)]
    if spec.privacy:
        parts.append(f"epsilon {spec.privacy.epsilon:g}")
    elif spec.design is not Design.PARTIAL:
        parts.append(spec.design)
    if spec.panel.time:
        usual = spec.panel.synthesiser is Spec().panel.synthesiser
        parts.append("over time" if usual else f"over time by {spec.panel.synthesiser.name}")
    if imputations * syntheses > 1:
        parts.append(f"{imputations} by {syntheses}")
    if spec.minimum_size != Spec().minimum_size:
        parts.append(f"minimum size {spec.minimum_size}")
    return ", ".join(parts)
