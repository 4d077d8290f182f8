from .audit import AuditEvent, AuditHead
from .blob import Blob, Folder
from .certificate import Certificate
from .configuration import Configuration
from .dataset import Dataset
from .job import Job, Step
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
    "Population",
    "Project",
    "ProjectRole",
    "Release",
    "Review",
    "Run",
    "Step",
]
