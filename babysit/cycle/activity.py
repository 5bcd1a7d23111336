"""Whether Babysit still works on a pull request, and if not, who or what stopped it. Call with it locked."""

from babysit.cycle import lately
from babysit.errors import Problem
from babysit.pulls.models import Event, Pull, Site

PAUSED = "Paused."
UNWATCHED = "Stopped watching."
ALL_PAUSED = "Paused all pull requests."


def check_watched(pull: Pull) -> None:
    why = why_ended(pull)
    if why:
        raise Problem(f"Nothing was done. {why}")


def check_working(pull: Pull) -> None:
    """For what promises work or a write."""
    check_watched(pull)
    why = why_paused(pull)
    if why:
        raise Problem(f"Nothing was done. {why} Resume it first.")


def promising(pull: Pull, work: str) -> str:
    """`work` says what comes next, and is true only while Babysit works."""
    ended = why_ended(pull)
    if ended:
        return f"Nothing more comes of it. {ended}"
    paused = why_paused(pull)
    return f"{work.removesuffix('.')} once work is resumed. {paused}" if paused else work


def why_ended(pull: Pull) -> str:
    if pull.state != "open":
        seen = lately.did(lately.recorded(pull, f"The pull request is {pull.state}."), "reported that")
        return lately.joined(f"{pull} is {pull.state}.", seen)
    if not pull.watching:
        stopped = lately.did(lately.recorded(pull, UNWATCHED), "stopped watching it")
        return lately.joined(f"{pull} is not watched.", stopped)
    return ""


def why_paused(pull: Pull) -> str:
    if pull.paused:
        return lately.joined(f"{pull} is paused.", lately.did(lately.recorded(pull, PAUSED), "paused it"))
    if Site.load().paused:
        pauses = Event.objects.filter(pull=None, text=ALL_PAUSED)
        return lately.joined("All work is paused.", lately.did(pauses, "paused it"))
    return ""
