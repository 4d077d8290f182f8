"""The sections in which a methodologist builds a design, column by column."""

from ..section import Section
from .coarsening import CoarseningSection
from .control import ControlSection
from .design import DesignSection, SurveySection
from .missing import MissingSection
from .models import ModelsSection
from .rules import RulesSection
from .selective import SelectiveSection
from .sequence import SequenceSection

DESIGN_SECTIONS: list[type[Section]] = [
    DesignSection,
    SelectiveSection,
    SurveySection,
    MissingSection,
    ModelsSection,
    SequenceSection,
    RulesSection,
    CoarseningSection,
    ControlSection,
]
