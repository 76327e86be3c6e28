from pipipong.pet.formats.ppas.documents import SCHEMA_TYPES
from pipipong.pet.formats.ppas.schemas import generate, schema_path

for _name in SCHEMA_TYPES:
    schema_path(_name).write_text(generate(_name), encoding="utf-8")
