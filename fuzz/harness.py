"""What the targets share. Import it first, so that the product is instrumented."""

import sys
from functools import partial
from pathlib import Path

import atheris

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))

with atheris.instrument_imports(include=["pipipong", "zipfile"], exclude=["pipipong.base.text"]):
    import pipipong.pet.formats.atlas.reader
    import pipipong.pet.formats.picture_metadata
    import pipipong.pet.formats.ppas.cover
    import pipipong.pet.formats.ppas.schema_check
    import pipipong.pet.runtime.rehearsal  # noqa: F401
    from pipipong.pet.formats.container import Entry
    from pipipong.pet.formats.ppas import consent, reader


def small_package(changes=None):
    """Every feature, but only two clips: the fewer files, the more runs."""
    from ppas.samples import full
    from support.packages import ANIMATIONS, CORE_ACTIONS

    files = (package := full(changes)).files
    del files[ANIMATIONS]["clips"][1:-1]
    files[CORE_ACTIONS]["bindings"] = dict.fromkeys(files[CORE_ACTIONS]["bindings"], "clip.idle")
    kept = ("animations/idle/", "animations/hop/")
    return {name: data for name, data in package.data().items() if name.startswith(kept) or not name.endswith(".png")}


def read_files(files):
    """The package, if both readers accept these files. They must agree, and a refusal must say why."""
    entries = [Entry(name, len(data), partial(iter, (data,))) for name, data in files.items()]
    draft = reader.read(Path("fuzzed.pppet"), "linux", thorough=True, entries=entries)
    errors = [finding for finding in draft.reading.findings if finding.severity == "error"]
    assert bool(errors) == (draft.package is None), errors
    assert all(finding.path and finding.message and finding.remedy for finding in draft.reading.findings)
    quick = reader.read(Path("fuzzed.pppet"), "linux", thorough=False, entries=entries)
    if [error.path for error in errors] != ["manifest.json#/license"]:
        assert (quick.package is None) == (draft.package is None), (errors, quick.reading.findings)
    if draft.package:
        consent.permission_card(draft.package, "linux")
    return draft.package


def run(target, seeds):
    """Seeds go into the corpus, which is the first argument that is a folder."""
    for corpus in [Path(argument) for argument in sys.argv[1:] if Path(argument).is_dir()][:1]:
        for index, seed in enumerate(seeds):
            (corpus / f"seed-{index}").write_bytes(seed)
    atheris.Setup(sys.argv, atheris.instrument_func(target))
    atheris.Fuzz()
