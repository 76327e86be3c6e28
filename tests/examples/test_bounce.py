"""The example package and the format reference stay true to the product."""

import json
import re
from pathlib import Path

import msgspec

from pipipong.pet.formats.ppas.check_graphs import NODE_TYPES
from pipipong.pet.formats.ppas.reader import open_package
from pipipong.pet.model.findings import Code
from pipipong.pet.model.graph import walk

ROOT = Path(__file__).parents[2]
BOUNCE = ROOT / "examples" / "bounce"


def test_it_is_valid_without_a_warning(user):
    report = user.json("validate", BOUNCE)
    assert (report["status"], report["findings"]) == ("VALID", [])


def test_it_uses_all_thirteen_nodes():
    actions = open_package(BOUNCE).pet.actions.values()
    used = {msgspec.to_builtins(node)["type"] for action in actions for _, node in walk(action.graph)}
    assert used == set(NODE_TYPES)
    assert len(used) == 13


def test_its_script_completes_every_action(user):
    output = user.run("simulate", BOUNCE, BOUNCE.with_name("events.jsonl")).stdout
    ends = {(cue["action"], cue["result"]) for cue in map(json.loads, output.splitlines()) if "result" in cue}
    custom = [name for name in open_package(BOUNCE).pet.actions if name.startswith("custom.")]
    # A state never completes: it gives way.
    states = {("core.idle", "preempted"), ("core.working", "preempted")}
    assert ends == states | {(name, "completed") for name in (*custom, "core.success")}


def test_its_schema_lines_lead_to_the_schemas():
    documents = [path for path in BOUNCE.rglob("*.json") if path.parent.name != "i18n"]
    assert documents
    for path in documents:
        assert (path.parent / json.loads(path.read_bytes())["$schema"]).is_file(), path


def test_the_docs_name_every_code_and_no_other():
    pages = "\n".join(page.read_text(encoding="utf-8") for page in (ROOT / "docs").glob("*.md"))
    assert set(re.findall(r"PPAS_[EW]_[A-Z_]+", pages)) == set(Code)
