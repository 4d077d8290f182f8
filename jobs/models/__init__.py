from .analysis import Refit, SavedAnalysis
from .audit import AuditEvent, AuditHead
from .blob import Blob, Folder
from .certificate import Certificate
from .configuration import Configuration
from .dataset import Dataset
from .job import Job, Step
from .policy import PolicyVersion
from .project import Membership, Population, Project, ProjectRole
from .release import Grant, Release
from .review import Comment, Review
from .run import Run

__all__ = [
    "AuditEvent",
    "AuditHead",
    "Blob",
    "Certificate",
    "Comment",
    "Configuration",
    "Dataset",
    "Folder",
    "Grant",
    "Job",
    "Membership",
    "PolicyVersion",
    "Population",
    "Project",
    "ProjectRole",
    "Refit",
    "Release",
    "Review",
    "Run",
    "SavedAnalysis",
    "Step",
]
