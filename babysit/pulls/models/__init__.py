from babysit.pulls.models.identities import App, AppSecret, Installation, InstallationToken
from babysit.pulls.models.pulls import Event, FormerLogin, Head, Pull, Repository, Snapshot
from babysit.pulls.models.site import Metered, Secret, Site, new_key, sealed

__all__ = [
    "App",
    "AppSecret",
    "Event",
    "FormerLogin",
    "Head",
    "Installation",
    "InstallationToken",
    "Metered",
    "Pull",
    "Repository",
    "Secret",
    "Site",
    "Snapshot",
    "new_key",
    "sealed",
]
