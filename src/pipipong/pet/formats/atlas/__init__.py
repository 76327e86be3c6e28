"""Sprite-sheet packs: Codex, OpenPets, Petdex, PetHatch and their dialects."""
