"""What each decision of the user's leaves allowed (PPAS §12, §13.2)."""

import sqlite3
from contextlib import closing

import pytest
from support.packages import MANIFEST, TEXTS
from support.simulating import package_of
from support.watchful import ID, declared, watchful

from pipipong.base import database
from pipipong.base.errors import UserError
from pipipong.pet.formats.ppas.consent import permission_card
from pipipong.pet.library import catalog, grants, preferences, store
from pipipong.pet.manager import permissions, versions
from pipipong.pet.model.notices import AppName
from pipipong.pet.model.purposes import is_vague
from pipipong.pet.triggers.access import Access, accept
from pipipong.pet.triggers.routes import routes_of

BOTH = ["cap.editor", "cap.inbox"]


@pytest.fixture
def enabled(library, inbox):
    library.install(watchful())
    permissions.enable(library.home, library.role(), BOTH, {"dir.inbox": str(inbox), "app.editor": "editor"})
    return library.home, library.role()


def test_without_a_required_capability_nothing_is_granted_and_no_trigger_listens(library):
    library.install(watchful())
    with pytest.raises(UserError, match=r"--allow cap.editor.*PPAS_E_PERMISSION_DENIED"):
        permissions.enable(library.home, library.role(), ["cap.inbox"])
    assert library.current == "pipi"
    assert set(library.standings().values()) == {"unasked"}
    assert library.obstacles() == dict.fromkeys(("coding", "pdf", "hungry", "cheer"), "notEnabled")


def test_without_an_optional_one_only_its_triggers_are_off(library):
    library.install(watchful())
    permissions.enable(library.home, library.role(), ["cap.editor"], {"app.editor": "editor"})
    assert library.current == ID
    assert library.obstacles() == {"pdf": "needsPermission"}


@pytest.mark.parametrize(
    ("platform", "names"),
    [
        ("macos", {AppName("bundle_ids", "org.example.Editor")}),
        ("windows", {AppName("process_names", "Editor.exe")}),
        ("linux", None),
    ],
)
def test_an_application_is_matched_by_this_platforms_names_and_never_guessed(platform, names):
    package = package_of(watchful())
    routes = routes_of(package, accept(Access(), package, {"cap.editor": True}, False, 0), platform)["trigger.coding"]
    assert (routes[0].names if names else routes) == (names or "needsPick")


def test_a_grant_is_bound_to_package_version_capability_scope_state_and_time(enabled, library, inbox):
    with closing(sqlite3.connect(library.home / "pipipong.db")) as connection:
        row = connection.execute("SELECT * FROM grants WHERE capability = 'cap.inbox'").fetchone()
    assert (*row[:3], row[4]) == (ID, "cap.inbox", 1, "1.0.0")
    assert '"fileExtensions":["pdf"]' in row[3]
    assert row[5] > 1e9
    route = routes_of(enabled[1].playable, library.details().access, "linux")["trigger.pdf"][0]
    assert len(route.feed.token) == 32
    assert "in tray" not in row[3] + repr(route)


def test_no_package_inherits_anothers_grants(enabled, library, tmp_path):
    library.install(watchful(), "twin")
    assert set(library.standings("twin").values()) == {"unasked"}
    assert grants.load(library.home, catalog.listing_at(watchful().zip(tmp_path / "same-id.pppet"))) == Access()
    from_a_market = catalog.listing_of(library.home, enabled[1].listing.install._replace(source="a market"))
    assert grants.load(library.home, from_a_market) == Access()
    impostor = watchful()
    impostor.files[TEXTS]["package"]["name"] = "Not Dot"
    assert library.install(impostor, replace=True).paused
    assert set(library.standings().values()) == {"unasked"}


@pytest.mark.parametrize("how", ["revoke", "reset", "basic", "uninstall"])
def test_a_folder_that_is_no_longer_watched_is_gone_from_the_store(enabled, library, how):
    assert b"in tray" in library.stored()
    {
        "revoke": lambda: permissions.revoke(*enabled, "cap.inbox"),
        "reset": lambda: permissions.reset(*enabled),
        "basic": lambda: permissions.enter_basic_mode(*enabled),
        "uninstall": lambda: versions.uninstall(library.home, enabled[1].listing),
    }[how]()
    assert b"in tray" not in library.stored()


@pytest.mark.parametrize(
    ("on_denied", "current", "obstacles"),
    [
        ("disablePackage", "pipi", dict.fromkeys(("coding", "pdf", "hungry", "cheer"), "notEnabled")),
        ("disableDependentTriggers", ID, {"coding": "needsPermission"}),
        ("basicMode", ID, dict.fromkeys(("coding", "pdf", "hungry"), "needsPermission")),
    ],
)
def test_revoking_a_required_capability_does_what_it_declares(library, inbox, on_denied, current, obstacles):
    builder = watchful()
    declared(builder, "cap.editor")["onDenied"] = on_denied
    library.install(builder)
    permissions.enable(library.home, library.role(), BOTH, {"dir.inbox": str(inbox)})
    permissions.revoke(library.home, library.role(), "cap.editor")
    assert (library.current, library.obstacles()) == (current, obstacles)


def test_basic_mode_exists_only_if_declared_and_can_be_left(library):
    library.install(watchful(), "strict")
    with pytest.raises(permissions.ConsentError):
        permissions.enable(library.home, library.role("strict"), basic=True)
    builder = watchful()
    declared(builder, "cap.editor")["onDenied"] = "basicMode"
    library.install(builder)
    permissions.enable(library.home, library.role(), basic=True)
    assert library.current == ID
    assert "allowed" not in library.standings().values()
    permissions.enable(library.home, library.role(), ["cap.editor"])
    assert library.standings() == {"editor": "allowed", "inbox": "denied", "power": "allowed"}


def test_allowing_one_thing_in_basic_mode_brings_nothing_else_back(library):
    builder = watchful()
    declared(builder, "cap.editor")["onDenied"] = "basicMode"
    library.install(builder)
    permissions.enable(library.home, library.role(), basic=True)
    permissions.allow(library.home, library.role(), ["cap.editor"])
    builder.files[MANIFEST]["packageVersion"] = "1.1.0"
    builder.capability("music", "media.playback", "required", onDenied="basicMode")
    assert library.install(builder).paused
    assert [name for name, standing in library.standings().items() if standing == "allowed"] == ["editor"]


def test_switches_observing_and_restoring_the_defaults(enabled, library):
    permissions.switch(*enabled, "trigger.cheer", False)
    permissions.revoke(*enabled, "cap.power")
    permissions.enable(*enabled)
    assert library.obstacles() == {"cheer": "switchedOff", "hungry": "needsPermission"}
    permissions.set_observing(*enabled, False)
    assert library.obstacles() == {"cheer": "switchedOff", **dict.fromkeys(("coding", "pdf", "hungry"), "notObserving")}
    permissions.reset(*enabled)
    assert library.obstacles() == {"pdf": "needsPermission"}


@pytest.mark.parametrize(
    ("picks", "says"),
    [
        ({"dir.inbx": "."}, "Did you mean “dir.inbox”"),
        ({"dir.inbox": "/no/such/folder"}, "Cannot watch “/no/such/folder”"),
        ({"dir.inbox": __file__}, "Choose a folder"),
        ({"dir.inbox": "a\0b"}, "Choose a folder"),
        ({"app.editor": " "}, "Name an application"),
    ],
)
def test_a_bad_pick_changes_nothing(enabled, library, picks, says):
    before = library.details()
    with pytest.raises(UserError, match=says):
        permissions.allow(*enabled, (), picks)
    assert library.details() == before


def test_a_store_of_the_first_format_opens_whole(tmp_path):
    with database.transaction(tmp_path / "pipipong.db", store.MIGRATIONS[:1], write=True) as connection:
        connection.execute("INSERT INTO preferences VALUES ('size', '160')")
        connection.execute("INSERT INTO installs VALUES ('dot', '1.0.0', 'abc', 'local', 1, 'current')")
    assert preferences.load(tmp_path).size == 160
    with store.transaction(tmp_path) as connection:
        assert store.installs(connection, "current") == {"dot": ("dot", "1.0.0", "abc", "local", True)}
    assert grants.tallies(tmp_path, "dot") == {}


@pytest.mark.parametrize(
    ("purpose", "vague"),
    [
        ("To improve your experience.", True),
        ("Required to provide full functionality!", True),
        ("For a better user experience and to make the pet work properly", True),
        ("为了改善体验", True),
        ("为了提供完整功能。", True),
        ("用于提升用户体验，保证宠物正常运行", True),
        ("…", True),
        ("Yawns at midnight.", False),
        ("When the battery is low, the pet looks hungry.", False),
        ("电量低时宠物会喊饿", False),
        ("バッテリーがすくないとおなかがすきます", False),
    ],
)
def test_a_vague_purpose_is_flagged(purpose, vague):
    assert is_vague(purpose) is vague
    builder = watchful()
    builder.files[TEXTS]["purpose.inbox"] = purpose
    package = package_of(builder)
    assert ("PPAS_W_VAGUE_PURPOSE" in [finding.code for finding in package.warnings]) is vague
    assert ("vague" in permission_card(package, "linux")) is vague
