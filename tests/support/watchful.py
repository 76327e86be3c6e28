"""A package that asks for one thing of each kind, and the means to change the library without a process each time."""

from pipipong.pet.app.casting import Role
from pipipong.pet.formats.ppas.reader import open_package
from pipipong.pet.library import catalog
from pipipong.pet.manager import pets, versions
from pipipong.pet.manager.details import details_of
from support.packages import CAPABILITIES, Builder

ID = "creator.tests.dot"
FILES, FRONT, POWER = "filesystem.watch", "application.foreground", "system.power"


def watchful(version="1.0.0"):
    """An editor is required, a folder is optional, and the battery is declared."""
    builder = Builder(version)
    builder.application("editor", macos={"bundleIds": ["org.example.Editor"]}, windows={"processNames": ["Editor.exe"]})
    builder.directory("inbox")
    builder.capability("editor", FRONT, "required", resourceRefs=["app.editor"])
    builder.capability("inbox", FILES, resourceRefs=["dir.inbox"], filters={"fileExtensions": ["pdf"], "settleMs": 200})
    builder.capability("power", POWER, "declarations")
    builder.trigger("coding", FRONT, "entered", {"mode": "replaceAmbient"})
    builder.trigger("pdf", FILES, "fileCreated")
    builder.trigger(
        "hungry",
        POWER,
        "batteryLevelChanged",
        conditions={"field": "battery.levelPercent", "operator": "lte", "value": 20},
    )
    builder.trigger("cheer", "pipipong.task", "completed")
    return builder


def declared(builder, identity):
    return next(each for group in builder.files[CAPABILITIES].values() for each in group if each["id"] == identity)


class Library:
    def __init__(self, user):
        self.home, self._folder, self._count = user.data, user.folder, 0

    def install(self, builder, identity=ID, **options):
        self._count += 1
        package = open_package(builder.zip(self._folder / f"{self._count}.pppet"))
        return versions.install(self.home, package, identity, **options)

    def role(self, identity=ID):
        return Role.of(catalog.find(self.home, identity))

    def details(self, identity=ID):
        return details_of(self.home, *self.role(identity), pets.status(self.home))

    def standings(self, identity=ID):
        return {each.entry.id.removeprefix("cap."): each.standing for each in self.details(identity).permissions}

    def obstacles(self):
        return {row.id.removeprefix("trigger."): row.obstacle for row in self.details().triggers if row.obstacle}

    @property
    def current(self):
        return pets.current_id(self.home)

    def stored(self):
        """Every byte of the data home."""
        return b"".join(path.read_bytes() for path in self.home.rglob("*") if path.is_file())
