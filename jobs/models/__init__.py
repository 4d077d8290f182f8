from .analysis import Refit, SavedAnalysis
from .audit import AuditEvent, AuditHead
from .blob import Blob, Folder
from .certificate import Certificate
from .configuration import Configuration
from .dataset import Dataset
from .job import Job, Step
from .ledger import Allowance, Budget, Spend
from .policy import PolicyVersion
from .project import Membership, Population, Project, ProjectRole
from .query import Feedback, Query
from .release import Grant, Release
from .review import Comment, Review
from .run import Run
from .token import ApiToken

__all__ = [
    "Allowance",
    "ApiToken",
    "AuditEvent",
    "AuditHead",
    "Blob",
    "Budget",
    "Certificate",
    "Comment",
    "Configuration",
    "Dataset",
    "Feedback",
    "Folder",
    "Grant",
    "Job",
    "Membership",
    "PolicyVersion",
    "Population",
    "Project",
    "ProjectRole",
    "Query",
    "Refit",
    "Release",
    "Review",
    "Run",
    "SavedAnalysis",
    "Spend",
    "Step",
]
