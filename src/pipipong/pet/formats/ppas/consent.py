"""The permission card of PPAS §12.4. Every sentence is ours, made from the declarations; the package's are quoted."""

import re

from pipipong.base.i18n import tr
from pipipong.base.i18n import translatable as _
from pipipong.base.text import plain
from pipipong.pet.formats.ppas.package import Package
from pipipong.pet.model.triggers import Application, Capability, Filters

_NOTICES = {
    "time.schedule": _("Knows the day and the time"),
    "system.power": _("Notices the battery's level, and whether it is charging"),
    "system.session": _("Notices when the computer locks, unlocks, sleeps and wakes"),
    "system.network": _("Notices whether the computer is online"),
    "display.configuration": _("Notices when a display is connected or removed"),
    "system.idle": _("Notices when you have been away for {seconds} seconds, and when you return"),
    "application.lifecycle": _("Notices when {names} starts or quits"),
    "application.foreground": _("Notices when {names} comes to the front or leaves it"),
    "filesystem.watch": _("Watches a folder that you choose ({names}) for {files} being {changes}"),
    "media.playback": _("Notices when music or video starts, pauses or stops"),
}
_CHANGES = {
    "fileCreated": _("created"),
    "fileRenamed": _("renamed"),
    "fileDeleted": _("deleted"),
    "fileModified": _("changed"),
}
_DATA = {
    "statusOnly": _("only this status, and nothing about what you are doing"),
    "hostFilteredMatchOnly": _("PipiPong checks it on this computer; the pet learns only that it matched"),
}
_NO_DOUBLE_QUOTES = str.maketrans({"“": "‘", "”": "’"} | dict.fromkeys('"＂„‟″‶ʺˮ˝❝❞〝〞〟', "'"))


def permission_card(package: Package, platform: str) -> str:
    capabilities = package.capabilities
    if not capabilities.everything:
        return tr("This pet asks for no permissions.")
    lines = [tr("This pet asks for:")]
    groups = {
        tr("Required"): capabilities.required,
        tr("Optional"): capabilities.optional,
        tr("Needs no consent"): capabilities.declarations,
    }
    for heading, group in groups.items():
        if group:
            lines += ["", heading]
        for capability in group:
            lines += _entry(package, capability, platform)
    return "\n".join(lines)


def _entry(package: Package, capability: Capability, platform: str) -> list[str]:
    resources = [resource for resource in package.capabilities.resources if resource.id in capability.resource_refs]
    names = [
        resource.display_name
        if isinstance(resource, Application)
        else package.texts.get(resource.label_key or "", resource.id)
        for resource in resources
    ]
    notice = tr(
        _NOTICES[capability.provider],
        seconds=capability.threshold_seconds,
        names=tr(", or ").join(map(_quoted, names)),
        files=_files(capability.filters or Filters()),
        changes=tr(", or ").join(tr(_CHANGES[event]) for event in capability.events if event in _CHANGES),
    )
    is_one_word = re.fullmatch(r"[A-Za-z0-9._-]{1,80}", capability.id)
    lines = [f"• {notice}  [{capability.id if is_one_word else _quoted(capability.id)}]"]
    for resource in (each for each in resources if isinstance(each, Application)):
        # The display name is the creator's claim. These are what is really matched.
        if matched := resource.matchers.names_on(platform):
            lines.append("  " + tr("Matches: {names}", names=", ".join(map(_quoted, matched))))
        else:
            lines.append("  " + tr("On {platform} you pick the application yourself.", platform=platform))
    return [
        *lines,
        "  "
        + tr("Purpose, in the creator's words: {purpose}", purpose=_quoted(package.texts[capability.purpose_key], 500)),
        "  " + tr("Data: {data}", data=tr(_DATA[capability.data_level])),
        "  " + tr("Stored: nothing"),
        "  " + tr("Uploaded: nothing"),
    ]


def _files(filters: Filters) -> str:
    endings = ", ".join(f".{extension.lstrip('.')}" for extension in filters.file_extensions or ())
    files = tr("{endings} files", endings=endings) if endings else tr("any files")
    if filters.restricted_glob:
        files = tr("{files} named {pattern}", files=files, pattern=_quoted(filters.restricted_glob))
    return tr("{files}, also in its subfolders,", files=files) if filters.recursive else files


def _quoted(text: str, limit: int = 80) -> str:
    """A package cannot close the quotation and go on in our voice."""
    return "“" + plain(text, limit).translate(_NO_DOUBLE_QUOTES) + "”"
