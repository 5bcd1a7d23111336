from babysit.pulls.models.identities import App, AppSecret, HookDelivery, Installation, InstallationToken
from babysit.pulls.models.people import Link, Right
from babysit.pulls.models.pulls import Event, FormerLogin, Head, Pull, Repository, Snapshot
from babysit.pulls.models.site import Metered, Secret, Site, new_key, sealed

__all__ = [
    "App",
    "AppSecret",
    "Event",
    "FormerLogin",
    "Head",
    "HookDelivery",
    "Installation",
    "InstallationToken",
    "Link",
    "Metered",
    "Pull",
    "Repository",
    "Right",
    "Secret",
    "Site",
    "Snapshot",
    "new_key",
    "sealed",
]
