from enum import StrEnum


class Outcome(StrEnum):
    """What has come of a finding. Pages list them in this order: what needs attention first."""

    REPRODUCED = "reproduced"
    CONFIRMED = "confirmed"
    REQUEST = "request"
    UNABLE = "unable"
    UNSURE = "unsure"
    PENDING = "pending"
    FIXED = "fixed"
    ALREADY_FIXED = "already_fixed"
    NOT_REPRODUCED = "not_reproduced"
    DISAGREE = "disagree"
    SKIP = "skip"
    DEFERRED = "deferred"
    DISMISSED = "dismissed"
