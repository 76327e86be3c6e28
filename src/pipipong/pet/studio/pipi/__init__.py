"""Pipi: a small furry creature with two table-tennis paddles for ears, and a ball in the colour of its state.

Regenerate the shipped files from the repository root with:

    python -m pipipong.pet.studio.pipi --pack src/pipipong/pet/builtin --docs docs/images
"""
