import zlib

from pipipong.pet.renderer.protocol import Pixels, Raster
from pipipong.pet.surface import frames


def test_any_number_of_frames_stays_under_the_caps_and_a_loop_is_fetched_once():
    asked, raster, packed = [], Raster(256, 256), zlib.compress(bytes(256 * 256 * 4), 0)
    store = frames.FrameStore(lambda pixels: pixels.picture, asked.append)

    def show(picture):
        if store.get((picture, raster)) is None:
            store.receive(Pixels(picture, raster, packed))
        assert store.get((picture, raster)) == picture

    for picture in range(500):
        show(picture)
        assert store.bytes_held <= frames.PACKED_BYTES + frames.READY_FRAMES * len(packed)
    asked.clear()
    for picture in list(range(40)) * 3:
        show(picture)
    assert [request.picture for request in asked] == list(range(40))
