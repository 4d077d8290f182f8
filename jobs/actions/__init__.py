"""Every write: check permission and state, change, and audit, in one transaction."""
