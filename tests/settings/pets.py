"""The packages that these tests use, and what the store says of them."""

from support.packages import Builder

from pipipong.pet.app.casting import Role
from pipipong.pet.library import catalog, grants, preferences
from pipipong.pet.manager import permissions, versions

DOT = "creator.tests.dot"
IDLE, FOLDER, POWER, EDITOR = "have been away", "Watches a folder", "battery's level, and", "comes to the front or"
"""Parts of the switches' names."""


def watchful(version="1.0.0", on_denied="disablePackage"):
    """One permission of each group, and an application that the user must pick."""
    builder = Builder(version)
    builder.directory("inbox")
    builder.application("Editor")
    builder.capability("idle", "system.idle", "required", thresholdSeconds=300, onDenied=on_denied)
    builder.capability("inbox", "filesystem.watch", resourceRefs=["dir.inbox"], filters={"fileExtensions": ["pdf"]})
    builder.capability(
        "editor", "application.foreground", resourceRefs=["app.Editor"], purpose="To improve your experience."
    )
    builder.capability("power", "system.power", "declarations")
    builder.trigger("paper", "filesystem.watch", "fileCreated", capabilityRefs=["cap.inbox"])
    builder.trigger("cheer", "pipipong.task", "completed", cooldownMs=600_000)
    return builder


def install(user, builder, allow=None, picks=None):
    """With `allow`, it is enabled too."""
    listing = catalog.listing_at(builder.zip(user.folder / "to-install.pppet"))
    versions.install(user.data, listing.load(), listing.id)
    if allow is not None:
        permissions.enable(user.data, Role.of(catalog.find(user.data, listing.id)), allow, picks or {})


def access(user):
    return grants.load(user.data, catalog.find(user.data, DOT))


def allowed(user):
    return {name for name, grant in access(user).grants.items() if grant.allowed}


def picks(user):
    return {name: pick.value for name, pick in access(user).picks.items()}


def current(user):
    return preferences.load(user.data).pet


def installed(user):
    return {each.id: each.install.version for each in catalog.listings(user.data) if each.install}
